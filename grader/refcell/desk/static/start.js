// Shows the view that the address names.

async function go() {
  const [assignment, view, name] = location.hash.slice(2).split("/").map(decodeURIComponent);
  const visit = ++frame.visit, isStillWanted = () => frame.visit === visit;
  frame.onLeave?.();
  frame.onLeave = null;
  show({}, el("div.page", el("p.quiet", "Opening…")));
  try {
    if (view === "mark" || view === "marked") await new MarkingView(assignment, name, view === "marked").start(isStillWanted);
    else if (GIVEN.file) showFile();
    else if (view === "reviews") await new ReviewsView(assignment, name).start(isStillWanted);
    else if (view === "patterns") await showPatterns(assignment, isStillWanted);
    else if (view === "students") await showStudents(assignment, isStillWanted);
    else if (view === "student") await showStudent(assignment, name, isStillWanted);
    else await showTerm(isStillWanted);
  } catch (error) {
    if (isStillWanted()) show({}, el("div.page", el("h1", "This cannot be opened"), el("p.problem", spans(error.message)), button("Try again", go)));
  }
}

if (GIVEN.base && location.pathname + location.search !== GIVEN.base) {
  history.replaceState(null, "", GIVEN.base + (location.hash || (GIVEN.start ? route(...GIVEN.start) : ""))); // and drop any token
}
addEventListener("hashchange", go);
addEventListener("pagehide", () => frame.onLeave?.());
addEventListener("pageshow", (event) => event.persisted && go());
drawTools();
source.start();
go();
