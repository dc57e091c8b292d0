// Calling the service, asking for a key when it needs one, and forms that show their own errors.
"use strict";

let keyQuestion = null;

function askForKey(cause) {
  const dialog = document.getElementById("key-dialog");
  const input = document.getElementById("key");
  keyQuestion ??= new Promise((resolve) => {
    document.getElementById("key-cause").textContent = cause;
    dialog.returnValue = input.value = "";
    dialog.addEventListener("close", () => {
      keyQuestion = null;
      if (dialog.returnValue) sessionStorage.setItem("key", input.value.trim());
      resolve(Boolean(dialog.returnValue));
    }, { once: true });
    dialog.showModal();
  });
  return keyQuestion;
}

async function request(method, path, body) {
  const key = sessionStorage.getItem("key");
  const content = body === undefined || body instanceof FormData ? body : JSON.stringify(body);
  const response = await fetch(path, { method, body: content, headers: key ? { Authorization: `Bearer ${key}` } : {} })
    .catch(() => { throw new Error("The service cannot be reached. Check that it is running, and try again."); });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({ detail: `the service answered ${response.status}` }));
  const cause = `${detail[0].toUpperCase()}${detail.slice(1)}.`;
  const wantsKey = response.status === 401 || (response.status === 403 && key);
  if (wantsKey && await askForKey(key ? cause : "")) return request(method, path, body);
  throw Object.assign(new Error(cause), { wantsKey });
}

async function api(method, path, body) {
  const response = await request(method, path, body);
  return response.status === 204 ? null : response.json();
}

async function download(path, name) {
  const href = URL.createObjectURL(await (await request("GET", path)).blob());
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// Runs an action, and shows in `status` what it returns or why it failed.
async function attempt(status, control, action) {
  if (control?.ariaBusy === "true") return;
  if (control) control.ariaBusy = "true";
  fill(status);
  try {
    const message = await action();
    if (message) fill(status, h("p", {}, message));
  } catch (error) {
    fill(status, problem(error.message));
  } finally {
    if (control) control.ariaBusy = "false";
  }
}

const statusArea = () => h("div", { "aria-live": "polite" });
const button = (text, status, action, label) =>
  h("button", { type: "button", "aria-label": label, onclick: (event) => attempt(status, event.currentTarget, action) }, text);

// The action gets the fields that are filled in.
function form(submit, action, ...children) {
  const status = statusArea();
  const element = h("form", {
    onsubmit(event) {
      event.preventDefault();
      const filled = [...new FormData(element)].filter(([, value]) => (value.name ?? value.trim()) !== "");
      attempt(status, element.querySelector(".primary"), () => action(Object.fromEntries(filled)));
    },
  }, children, h("div", { class: "row" }, h("button", { class: "primary" }, submit)), status);
  return element;
}

function multipart(fields) {
  const data = new FormData();
  for (const [name, value] of Object.entries(fields)) data.append(name, value);
  return data;
}

// Keeps `view` up to date for as long as it is on the page. It is redrawn only when the data has
// changed, and the keyboard's focus is put back.
function follow(view, load, render, everyMs) {
  const status = statusArea();
  const content = h("div", {}, note("Loading…"));
  let shown, timer;
  async function refresh() {
    clearTimeout(timer);
    try {
      const data = await load();
      fill(status);
      if (JSON.stringify(data) !== shown) {
        shown = JSON.stringify(data);
        const name = (element) => element.ariaLabel ?? element.textContent;
        const focused = content.contains(document.activeElement) && name(document.activeElement);
        refill(content, render(data));
        if (focused) [...content.querySelectorAll("a, button")].find((each) => name(each) === focused)?.focus();
      }
    } catch (error) {
      if (!shown) fill(content);
      fill(status, problem(`${error.message} ${shown ? "What is shown may be out of date." : ""}`));
      if (error.wantsKey) return status.append(h("button", { onclick: refresh }, "Enter a key"));
    }
    clearTimeout(timer);
    timer = setTimeout(() => view.isConnected && refresh(), everyMs);
  }
  view.append(status, content);
  refresh();
  return refresh;
}

const UNITS = [["g"], ["mg"], ["m/s2", "m/s²"], ["unknown"]];
const nameField = (label, name, more) =>
  field(label, name, { required: true, maxlength: 64, pattern: "[A-Za-z0-9][A-Za-z0-9_.\\-]*", title: "Letters, digits, _ . and -", ...more });

function bearingField() {
  const list = h("datalist", { id: "bearings" });
  api("GET", "v1/bearings").then((all) => fill(list, options(all.map((each) => [each.name]))), () => {});
  const title = "A catalogue name, or orders such as: bpfo=3.58 bpfi=5.42 bsf=2.36 ftf=0.4";
  return h("div", {}, field("Bearing", "bearing", { list: "bearings", placeholder: "such as 6205", title }), list);
}

function modelChoice(none) {
  const label = choice("Model", "model", [["", none]]);
  api("GET", "v1/models").then((all) => label.lastChild.append(...options(all.map((each) => [each.name]))), () => {});
  return label;
}
