"use strict";

const byId = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];
const canvas = byId("canvas");
const graph = byId("graph");
const nodes = all(".node");

// Marks all that belongs to a line of the job, and scrolls to it but for where the user clicked.
function markLine(line, clicked) {
  for (const element of all("[data-line]")) {
    element.classList.toggle("marked", element.dataset.line === line);
  }
  for (const listing of [byId("source"), byId("go")]) {
    const first = listing.querySelector(".marked");
    if (first && listing !== clicked) {
      listing.scrollTop = first.offsetTop - 40;
    }
  }
}

function select(node, clicked) {
  const id = node.dataset.node;
  for (const other of nodes) {
    other.classList.toggle("selected", other === node);
    byId("node-" + other.dataset.node).hidden = other !== node;
  }
  for (const edge of all("path")) {
    edge.classList.toggle("marked", edge.dataset.input === id || edge.dataset.reader === id);
  }
  markLine(node.dataset.line, clicked);
  if (clicked !== canvas) {
    node.scrollIntoView({ block: "nearest", inline: "nearest" });
  }
}

canvas.addEventListener("click", (event) => {
  const node = event.target.closest(".node");
  if (node) {
    select(node, canvas);
    history.replaceState(null, "", "#n" + node.dataset.node);
  }
});

// Each further click on a line selects the next of its nodes.
for (const listing of [byId("source"), byId("go")]) {
  listing.addEventListener("click", (event) => {
    const line = event.target.closest("[data-line]")?.dataset.line;
    const own = nodes.filter((node) => node.dataset.line === line);
    const current = own.findIndex((node) => node.matches(".selected"));
    const first = Math.max(own.findIndex((node) => !node.matches(".slim")), 0);
    if (own.length > 0) {
      select(own[current < 0 ? first : (current + 1) % own.length], listing);
    } else if (line) {
      markLine(line, listing);
    }
  });
}

const width = graph.offsetWidth;
const height = graph.offsetHeight;
let zoom = 1;

function setZoom(to) {
  zoom = Math.min(Math.max(to, 0.1), 2);
  graph.style.zoom = zoom;
}

byId("zoom-in").addEventListener("click", () => setZoom(zoom * 1.25));
byId("zoom-out").addEventListener("click", () => setZoom(zoom / 1.25));
byId("zoom-fit").addEventListener("click", () => setZoom(Math.min(canvas.clientWidth / width, canvas.clientHeight / height, 1)));

const smallestLegible = 0.6;
setZoom(Math.max(Math.min(canvas.clientWidth / width, 1), smallestLegible));
const linked = nodes.find((node) => "#n" + node.dataset.node === location.hash);
const start = linked ?? nodes.find((node) => node.matches(".write")) ?? nodes[0];
if (start) {
  select(start);
}
