// Keeps a page current: when the store changes, it fetches the page and patches in the difference.
"use strict";

const LOG_PACE = 1000;
const offline = document.getElementById("offline");
const page = document.getElementById("page");
let source, poll, ticker, fetchedAt = performance.now(), busy = false, stale = false;

// In place, so that what is typed, opened, focused and scrolled stays so. Nodes with ids keep
// their identity: a reason typed for one gate must never end up in another's form.
function patch(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeType !== Node.ELEMENT_NODE) {
    old.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  const following =
    old.matches(".log") && old.scrollTop + old.clientHeight >= old.scrollHeight - 8;
  const key = (node) => `${node.nodeName}#${node.id ?? ""}`;
  const spare = new Map();
  for (const child of old.childNodes) {
    if (!spare.has(key(child))) spare.set(key(child), []);
    spare.get(key(child)).push(child);
  }
  const pairs = [...fresh.childNodes].map((child) => [spare.get(key(child))?.shift(), child]);
  for (const unused of [...spare.values()].flat()) unused.remove();
  let next = old.firstChild;
  for (const [kept, child] of pairs) {
    // Moving an element would take the focus from it, so the white space around it moves instead.
    while (kept?.nodeType === Node.ELEMENT_NODE && next?.nodeType === Node.TEXT_NODE) {
      next = next.nextSibling;
      (next?.previousSibling ?? old.lastChild).remove();
    }
    if (kept && kept === next) next = next.nextSibling;
    else old.insertBefore(kept ?? child, next);
    if (kept) patch(kept, child);
  }
  if (following) old.scrollTop = old.scrollHeight;
}

async function refresh() {
  stale = true;
  if (busy) return;
  busy = true;
  while (stale && !document.hidden) {
    stale = false;
    const began = performance.now();
    try {
      const html = await (await fetch(location.href)).text();
      const fresh = new DOMParser().parseFromString(html, "text/html");
      patch(page, fresh.getElementById("page"));
      document.title = fresh.title;
      fetchedAt = performance.now();
      offline.hidden = true;
      schedule();
    } catch {
      offline.hidden = false;
    }
    // A costly page is fetched less often, so that watching does not slow the city.
    await new Promise((resume) => setTimeout(resume, 4 * (performance.now() - began)));
  }
  busy = false;
}

function spell(length) {
  const whole = Math.round(length), two = (n) => String(n).padStart(2, "0");
  const [day, hour] = [Math.floor(whole / 86400), Math.floor(whole / 3600) % 24];
  const [minute, second] = [Math.floor(whole / 60) % 60, whole % 60];
  if (day) return `${day}d${hour}h`;
  if (hour) return `${hour}h${two(minute)}m`;
  return minute ? `${minute}m${two(second)}s` : `${second}s`;
}

function tick() {
  const since = (performance.now() - fetchedAt) / 1000;
  for (const clock of page.querySelectorAll("[data-seconds]")) {
    clock.textContent = spell(Number(clock.dataset.seconds) + since);
  }
}

// Timers run only while the page shows something that moves.
function schedule() {
  clearTimeout(poll);
  clearInterval(ticker);
  if (document.hidden || !offline.hidden) return;
  if (page.hasAttribute("data-poll")) poll = setTimeout(refresh, LOG_PACE);
  if (page.querySelector("[data-seconds]")) ticker = setInterval(tick, 1000);
}

// A hidden tab lets go of its stream, since a browser allows a server only six connections.
function listen() {
  source?.close();
  schedule();
  if (document.hidden || page.hasAttribute("data-still")) return;
  source = new EventSource("changes");
  source.onmessage = refresh;
  source.onerror = () => {
    offline.hidden = false;
    schedule();
  };
}

document.addEventListener("visibilitychange", listen);
listen();
for (const log of page.querySelectorAll(".log")) log.scrollTop = log.scrollHeight;
const active = page.querySelector(".box:is(.running, .checking, .needs-you, .fail)");
if (active) {
  const frame = active.closest(".graph");
  const [box, view] = [active.getBoundingClientRect(), frame.getBoundingClientRect()];
  frame.scrollBy(
    box.x + box.width / 2 - view.x - view.width / 2,
    box.y + box.height / 2 - view.y - view.height / 2,
  );
}
