// What the page shows is kept in its address, as #dataset=tno21&pair=04, and nowhere else.
// So a link, a reload and the Back button all give the same view.

const viewListeners = [];

function currentView() {
  return new URLSearchParams(location.hash.slice(1));
}

// The address of the present view with these changes. A null removes a choice.
function addressWith(changes) {
  const view = currentView();
  for (const [name, value] of Object.entries(changes)) {
    if (value === null) view.delete(name);
    else view.set(name, value);
  }
  return `#${view}`;
}

function changeView(changes) {
  location.hash = addressWith(changes);
  showView();
}

function showView() {
  viewListeners.forEach((listener) => listener(currentView()));
}

// Call the listener now, and whenever the view changes.
function followView(listener) {
  viewListeners.push(listener);
  listener(currentView());
}

// The value that the address asks for or, if this page does not have it, the fallback.
function chosen(view, name, values, fallback = values[0]) {
  return values.includes(view.get(name)) ? view.get(name) : fallback;
}

addEventListener("hashchange", showView);
addEventListener("pageshow", showView);
