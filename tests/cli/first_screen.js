// Leaves in the page, for browser.sh, what a reader sees of the report without scrolling.
"use strict";

window.addEventListener("load", () => {
    const isSeen = element => element.offsetHeight > 0 && element.getBoundingClientRect().bottom <= innerHeight;
    const seen = Array.from(document.querySelectorAll("h2, h3, p, li, tr, img")).filter(isSeen);
    const words = element => element.tagName === "IMG" ? `picture of ${element.naturalWidth}: ${element.alt}` : element.innerText;
    const record = document.createElement("xmp");
    record.textContent = seen.map(element => `\nseen: ${words(element).replace(/\s+/g, " ")}`).join("") + "\n";
    document.body.appendChild(record);
});
