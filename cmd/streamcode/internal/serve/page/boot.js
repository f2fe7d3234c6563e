// Loads the page's modules. A browser never asks twice for a module that failed, so the page then starts again.

async function reloadWhenReachable() {
  const answer = await fetch(location.origin + location.pathname, { method: "HEAD" }).catch(() => undefined);
  if (answer) location.reload();
  else setTimeout(reloadWhenReachable, 1000);
}

import("./main.js").catch((error) => {
  reportError(error);
  setTimeout(reloadWhenReachable, 1000);
});
