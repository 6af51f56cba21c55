// Leaves in the page, for browser.sh, what a reader sees of the report without scrolling.
"use strict";

window.addEventListener("load", () => {
    const isSeen = each => each.offsetHeight > 0 && each.getBoundingClientRect().bottom <= innerHeight;
    const seen = Array.from(document.querySelectorAll("h2, h3, p, li, tr, img")).filter(isSeen);
    const words = each => each.alt ? `picture of ${each.naturalWidth}: ${each.alt}` : each.innerText;
    const record = document.createElement("xmp");
    record.textContent = seen.map(each => `\nseen: ${words(each).replace(/\s+/g, " ")}`).join("") + "\n";
    document.body.appendChild(record);
});
