// Sorts and filters the table of cases. The cells are only ever read as text.
"use strict";

(function () {
    const section = document.getElementById("cases");
    const table = section && section.querySelector("table");
    if (!table) {
        return;
    }
    const filter = section.querySelector("input");
    const count = section.querySelector("output");
    const body = table.tBodies[0];
    const headers = Array.from(table.tHead.rows[0].cells);
    const names = headers.map(header => header.textContent.toLowerCase());
    const collator = new Intl.Collator("en", {numeric: true});
    const rows = Array.from(body.rows, element => ({
        element,
        cells: Array.from(element.cells, cell => cell.textContent.toLowerCase()),
    }));

    // Sizes are written as 2^20 or 2^20+1 where they can be.
    function numberIn(text) {
        const power = /^2\^(\d+)([+-]\d+)?$/.exec(text);
        return power ? Math.pow(2, Number(power[1])) + Number(power[2] || 0) : parseFloat(text);
    }

    // "algorithm=local" wants that very cell. Any other word may be a part of any cell.
    function testFor(word) {
        const [name, value] = word.split("=", 2);
        const column = value === undefined ? -1 : names.indexOf(name);
        if (column < 0) {
            return row => row.cells.some(cell => cell.includes(word));
        }
        const isNumber = headers[column].classList.contains("r") && !value.includes("x");
        return row => row.cells[column] === value ||
            (isNumber && !row.cells[column].includes("x") && numberIn(row.cells[column]) === numberIn(value));
    }

    function applyFilter() {
        const tests = filter.value.toLowerCase().split(/\s+/).filter(Boolean).map(testFor);
        let shown = 0;
        for (const row of rows) {
            row.element.hidden = !tests.every(test => test(row));
            shown += row.element.hidden ? 0 : 1;
        }
        count.textContent = `${shown} of ${rows.length} cases`;
    }

    // Cells with no number go last, whichever the direction.
    function orderOfNumbers(a, b, sign) {
        return isNaN(a) || isNaN(b) ? isNaN(a) - isNaN(b) : sign * (a - b);
    }

    function sortBy(column) {
        const header = headers[column];
        const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
        headers.forEach(other => other.removeAttribute("aria-sort"));
        header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
        rows.sort(header.classList.contains("r")
            ? (a, b) => orderOfNumbers(numberIn(a.cells[column]), numberIn(b.cells[column]), sign)
            : (a, b) => sign * collator.compare(a.cells[column], b.cells[column]));
        body.textContent = ""; // taking rows out one by one is far slower
        rows.forEach(row => body.appendChild(row.element));
    }

    headers.forEach((header, column) => {
        const button = document.createElement("button");
        button.textContent = header.textContent;
        header.textContent = "";
        header.appendChild(button);
        header.addEventListener("click", () => sortBy(column));
    });
    filter.addEventListener("input", applyFilter);
    filter.parentElement.hidden = false;
    applyFilter();
})();
