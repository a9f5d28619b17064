// Sphinx's own weights, except that a section or a glossary entry comes before any whole page.
var Scorer = {
  score: ([page, title, anchor, summary, score]) => score + (anchor ? 100 : 0),
  objNameMatch: 11, objPartialMatch: 6, objPrio: { 0: 15, 1: 5, 2: -5 }, objPrioDefault: 0,
  title: 15, partialTitle: 7, term: 5, partialTerm: 2,
};
