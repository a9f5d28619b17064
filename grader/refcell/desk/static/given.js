// What page.py wrote into the page. A split file has its answers under `file`.

export const GIVEN = JSON.parse(document.getElementById("given").textContent);
