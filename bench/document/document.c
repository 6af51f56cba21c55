// One document as plain text, Markdown or HTML.
#include "document.h"

#include <ctype.h>
#include <string.h>

static const char *html_entity(char c)
{
    static const char special[] = "&<>\"'";
    static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"};
    return strchr(special, c) ? entities[strchr(special, c) - special] : NULL;
}

// Markup, and what would make a link of bare text: "://", "www." and an address's "@".
static bool acts_in_markdown(const char *start, const char *at)
{
    bool inside_word = at > start && isalnum((unsigned char)at[-1]) && isalnum((unsigned char)at[1]);
    if (*at == '_')
        return !inside_word;
    if (*at == '.')
        return at - start >= 3 && strncasecmp(at - 3, "www", 3) == 0;
    if (*at == ':')
        return at[1] && at[1] != ' ';
    if (*at == '-' || *at == '+' || *at == '=')
        return at == start && at[1];
    return strchr("\\`*[]|~#$@", *at) != NULL;
}

void document_text(document_t *document, const char *chars)
{
    text_t printable = {0};
    text_append_printable(document->style == STYLE_PLAIN ? &document->text : &printable, chars);
    for (const char *start = text_chars(&printable), *at = start; *at; at++) {
        bool in_html = document->style == STYLE_HTML;
        const char *entity = in_html || !strchr("\"'", *at) ? html_entity(*at) : NULL;
        if (entity) {
            text_add(&document->text, entity);
            continue;
        }
        text_add(&document->text, !in_html && acts_in_markdown(start, at) ? "\\" : "");
        text_append(&document->text, at, 1);
    }
    text_free(&printable);
}

static void add_wrapped(document_t *document, const char *prefix, const char *chars)
{
    if (document->style != STYLE_PLAIN) {
        text_add(&document->text, prefix);
        document_text(document, chars);
        return;
    }
    text_t printable = {0};
    text_append_printable(&printable, chars);
    append_wrapped(&document->text, prefix, text_chars(&printable), document->width);
    text_free(&printable);
}

size_t document_lines(const document_t *document)
{
    size_t lines = 0;
    for (const char *at = text_chars(&document->text); (at = strchr(at, '\n')); at++)
        lines++;
    return lines;
}

__attribute__((format(printf, 2, 0))) static void add_formatted(document_t *document, const char *format,
                                                                va_list arguments)
{
    text_t text = {0};
    text_vprintf(&text, format, arguments);
    add_wrapped(document, "", text_chars(&text));
    text_free(&text);
}

void document_heading(document_t *document, int level, const char *format, ...)
{
    if (document->style == STYLE_HTML)
        text_printf(&document->text, "<h%d>", level);
    if (document->style == STYLE_MARKDOWN)
        text_printf(&document->text, "%.*s ", level, "######");
    va_list arguments;
    va_start(arguments, format);
    add_formatted(document, format, arguments);
    va_end(arguments);
    if (document->style == STYLE_HTML)
        text_printf(&document->text, "</h%d>", level);
    text_add(&document->text, document->style == STYLE_MARKDOWN ? "\n\n" : "\n");
}

void document_paragraph(document_t *document, const char *format, ...)
{
    text_add(&document->text, document->style == STYLE_HTML ? "<p>" : "");
    va_list arguments;
    va_start(arguments, format);
    add_formatted(document, format, arguments);
    va_end(arguments);
    text_add(&document->text, document->style == STYLE_HTML ? "</p>\n" : "\n\n");
}

void document_list(document_t *document, const text_t *lines)
{
    if (lines->length == 0)
        return;
    bool in_html = document->style == STYLE_HTML;
    text_t copy = {0};
    text_add(&copy, lines->chars);
    text_add(&document->text, in_html ? "<ul>\n" : "");
    for (char *rest = copy.chars; rest && *rest;) {
        add_wrapped(document,
                    in_html                          ? "<li>"
                    : document->style == STYLE_PLAIN ? "  - "
                                                     : "- ",
                    strsep(&rest, "\n"));
        text_add(&document->text, in_html ? "</li>\n" : "\n");
    }
    text_add(&document->text, in_html ? "</ul>\n" : "\n");
    text_free(&copy);
}

static void markdown_row(document_t *document, const char *alignment, char **cells, bool is_header)
{
    for (const char *column = alignment; *column; column++) {
        text_add(&document->text, "| ");
        document_text(document, strsep(cells, "\n"));
        text_add(&document->text, column[1] ? " " : " |\n");
    }
    for (const char *column = alignment; is_header && *column; column++)
        text_printf(&document->text, "|%s%s", tolower((unsigned char)*column) == 'r' ? "--:" : "---",
                    column[1] ? "" : "|\n");
}

static void html_row(document_t *document, const char *alignment, char **cells, bool is_header)
{
    const char *tag = is_header ? "th" : "td";
    text_add(&document->text, is_header ? "<div class=\"scroll\"><table>\n<thead><tr>" : "<tr>");
    for (const char *column = alignment; *column; column++) {
        text_printf(&document->text, "<%s%s>", tag,
                    tolower((unsigned char)*column) == 'r' ? " class=\"r\"" : "");
        document_text(document, strsep(cells, "\n"));
        text_printf(&document->text, "</%s>", tag);
    }
    text_add(&document->text, is_header ? "</tr></thead>\n<tbody>\n" : "</tr>\n");
}

void document_table(document_t *document, text_table_t *text_table)
{
    text_table->width = document->width;
    if (document->style == STYLE_PLAIN)
        table_as_text(text_table, &document->text);
    for (char *cells = text_table->cells.chars; cells && *cells;)
        (document->style == STYLE_HTML ? html_row : markdown_row)(document, text_table->alignment, &cells,
                                                                  cells == text_table->cells.chars);
    text_add(&document->text, document->style == STYLE_HTML       ? "</tbody></table></div>\n"
                              : document->style == STYLE_MARKDOWN ? "\n"
                              : text_table->has_host_mark         ? "  "
                                                                  : "\n");
    if (text_table->has_host_mark)
        document_paragraph(document, "A + marks a time that includes the host's, and what comes from one.");
    text_free(&text_table->cells);
}

void open_fold(document_t *page, const char *summary, bool unfolded)
{
    text_printf(&page->text, "<details%s><summary>", unfolded ? " open" : "");
    document_text(page, summary);
    text_add(&page->text, "</summary>\n");
}
