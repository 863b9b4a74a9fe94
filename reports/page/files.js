// The page's images, scores and downloads. They lie in its folder or, in a one-file report,
// arrive at its very end, so that the page works long before it has all of them.

const oneFile = "oneFile" in document.documentElement.dataset;
const deliveries = new Map();

function delivery(name) {
  if (!deliveries.has(name)) {
    const entry = {};
    entry.content = new Promise((resolve) => (entry.resolve = resolve));
    deliveries.set(name, entry);
  }
  return deliveries.get(name);
}

// Called by the scripts that carry the files.
function deliver(name, content) {
  delivery(name).resolve(content);
}

async function addressOf(name) {
  return oneFile ? delivery(name).content : name;
}

// Data comes as a script, since a page that was opened from disk may not fetch a file.
// The result is null if it could not be loaded, and the next call tries again.
function dataOf(name, version) {
  if (!oneFile && !deliveries.has(name)) {
    const script = document.createElement("script");
    script.src = `${name}?${version}`;
    script.onerror = () => {
      deliver(name, null);
      deliveries.delete(name);
    };
    document.head.append(script);
  }
  return delivery(name).content;
}

function setUpFiles(part) {
  part.querySelectorAll("[data-file]").forEach(async (element) => {
    element[element.matches("img") ? "src" : "href"] = await addressOf(element.dataset.file);
  });
}
