#include "reading.h"

#include "base/base.h"
#include "plot/pictures.h"
#include <strings.h>

static const char *const formats[] = {
    [IMAGE_PNG] = "png", [IMAGE_SVG] = "svg", [IMAGE_TERMINAL] = "terminal"};

static status_t choose_kinds(const words_t *words, bool wanted[PLOT_KINDS], fault_t *fault)
{
    for (size_t kind = 0; kind < PLOT_KINDS; kind++)
        wanted[kind] = words->count == 0;
    for (size_t i = 0; i < words->count; i++) {
        size_t kind = 0;
        while (kind < PLOT_KINDS && strcasecmp(words->words[i], plot_names[kind]) != 0)
            kind++;
        if (kind < PLOT_KINDS) {
            wanted[kind] = true;
            continue;
        }
        fault_describe(fault, "--plots: '%.200s' is not one of", words->words[i]);
        for (kind = 0; kind < PLOT_KINDS; kind++)
            append_text(fault->message, sizeof fault->message, "%s %s", kind ? "," : "", plot_names[kind]);
        return STATUS_USAGE;
    }
    return STATUS_OK;
}

static status_t save(const options_t *options, const picture_t *picture, const char *ending,
                     const text_t *content, text_t *path, fault_t *fault)
{
    text_clear(path);
    text_printf(path, "%s/%s.%s", options->output, picture->name.chars, ending);
    TRY(protect_inputs(options, path->chars, fault));
    return write_whole_file(path->chars, content, fault);
}

// gnuplot places text by bytes, so it may have cut a character in two.
static void tidy_lines(text_t *image)
{
    text_t tidy = {0};
    for (char *rest = image->chars, *line; (line = strsep(&rest, "\n"));) {
        for (size_t length = strlen(line); length > 0 && line[length - 1] == ' '; length--)
            line[length - 1] = '\0';
        text_append_printable(&tidy, line);
        text_add(&tidy, "\n");
    }
    text_add(&tidy, "\n");
    text_free(image);
    *image = tidy;
}

// Prints a picture for the terminal, and the path of any other.
static status_t draw(const options_t *options, const picture_t *picture, fault_t *fault)
{
    const char *format = formats[options->image];
    text_t script = {0}, image = {0}, path = {0};
    picture_script(picture, format, &script);
    status_t status = options->output ? save(options, picture, "gp", &script, &path, fault) : STATUS_OK;
    if (status == STATUS_OK)
        status = gnuplot_draw(&script, &image, fault);
    if (status == STATUS_FAILED)
        fault_describe(fault, "%s: %s", picture->name.chars, fault->message);
    if (status == STATUS_OK && options->image == IMAGE_TERMINAL) {
        tidy_lines(&image);
    } else if (status == STATUS_OK) {
        status = save(options, picture, format, &image, &path, fault);
        text_clear(&image);
        text_append_printable(&image, path.chars);
        text_add(&image, "\n");
    }
    if (status == STATUS_OK)
        status = print_text(&image, fault);
    text_free(&script);
    text_free(&image);
    text_free(&path);
    return status;
}

static status_t plot(const options_t *options, collection_t *collection, gallery_t *gallery, fault_t *fault)
{
    bool wanted[PLOT_KINDS];
    TRY(choose_kinds(&options->plots, wanted, fault));
    TRY(read_files(options, collection, fault));
    collection_derive(collection);
    collection_note_overlaps(collection);
    for (plot_kind_t kind = 0; kind < PLOT_KINDS; kind++) {
        size_t before = gallery->count;
        if (wanted[kind])
            gallery_add(gallery, collection, kind);
        if (wanted[kind] && options->plots.count > 0 && gallery->count == before)
            add_note(&collection->notes, "there is no %s picture: it needs %s", plot_names[kind],
                     plot_needs[kind]);
    }
    tell_notes(&collection->notes);
    if (gallery->count == 0)
        return FAIL(fault, STATUS_USAGE, "nothing to plot%s",
                    options->plots.count ? "" : ": no scan or reduce row has a time (check measures none)");
    if (options->output)
        TRY(make_folders(options->output, fault));
    for (size_t i = 0; i < gallery->count; i++)
        TRY(draw(options, &gallery->pictures[i], fault));
    return STATUS_OK;
}

status_t command_plot(options_t *options, fault_t *fault)
{
    if (options->file_count == 0 || (!options->output && options->image != IMAGE_TERMINAL))
        return FAIL(fault, STATUS_USAGE,
                    "plot needs result files and a folder: bench-run plot FILES -o DIR, or --image terminal");
    collection_t collection = {.takes_profiles = true};
    gallery_t gallery = {0};
    status_t status = plot(options, &collection, &gallery, fault);
    gallery_free(&gallery);
    collection_free(&collection);
    return status;
}
