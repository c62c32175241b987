// Runs first, so that the browser does not lay out every topic only for them to be hidden.
document.documentElement.classList.add("loading");
