"use strict";

function route() {
  const [name, id] = location.hash.slice(1).split("/");
  const pages = { diagnose: diagnosePage, fleet: id ? pointPage : fleetPage, models: modelsPage };
  const current = Object.hasOwn(pages, name) ? name : "diagnose";
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#${current}` ? "page" : null;
    if (link.ariaCurrent) document.title = `${link.textContent} · Brinell`;
  }
  refill(document.getElementById("page"), pages[current](id));
}

addEventListener("hashchange", () => {
  route();
  document.getElementById("page").focus({ preventScroll: true });
});
route();
