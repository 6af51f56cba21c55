#include "reading.h"

#include "base/base.h"
#include "plot/pictures.h"
#include <stdlib.h>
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

static const char *path_of(const options_t *options, const char *name, const char *ending)
{
    return intern("%s/%s.%s", options->output, name, ending);
}

static status_t save(const options_t *options, const char *path, const text_t *content, fault_t *fault)
{
    TRY(protect_inputs(options, path, fault));
    return save_text(path, content, true, fault);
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

typedef struct {
    text_t script, image;
    status_t status;
    fault_t fault;
} drawing_t;

static void draw_some(void *drawings, unsigned part, uint64_t begin, uint64_t end)
{
    (void)part;
    for (drawing_t *drawing = (drawing_t *)drawings + begin; begin < end; begin++, drawing++)
        drawing->status = gnuplot_draw(&drawing->script, &drawing->image, &drawing->fault);
}

// Prints a picture for the terminal, and the path of any other.
static status_t deliver(const options_t *options, const char *name, drawing_t *drawing, fault_t *fault)
{
    if (options->output)
        TRY(save(options, path_of(options, name, "gp"), &drawing->script, fault));
    if (drawing->status != STATUS_OK)
        return FAIL(fault, drawing->status, "%s%s%s", drawing->status == STATUS_FAILED ? name : "",
                    drawing->status == STATUS_FAILED ? ": " : "", drawing->fault.message);
    if (options->image == IMAGE_TERMINAL) {
        tidy_lines(&drawing->image);
    } else {
        const char *path = path_of(options, name, formats[options->image]);
        TRY(save(options, path, &drawing->image, fault));
        text_clear(&drawing->image);
        text_append_printable(&drawing->image, path);
        text_add(&drawing->image, "\n");
    }
    return print_text(&drawing->image, fault);
}

// A gnuplot on each core draws a few pictures at a time, which are delivered in order.
static status_t draw(const options_t *options, const gallery_t *gallery, fault_t *fault)
{
    enum { AT_ONCE = 16 };
    drawing_t *drawings = allocate_zeroed(AT_ONCE, sizeof *drawings);
    status_t status = STATUS_OK;
    for (size_t first = 0; first < gallery->count && status == STATUS_OK; first += AT_ONCE) {
        size_t count = min_u64(AT_ONCE, gallery->count - first);
        for (size_t i = 0; i < count; i++)
            picture_script(&gallery->pictures[first + i], formats[options->image], FULL_WIDTH,
                           &drawings[i].script);
        parallel_for(count, 1, draw_some, drawings);
        for (size_t i = 0; i < count; i++) {
            if (status == STATUS_OK)
                status = deliver(options, gallery->pictures[first + i].name, &drawings[i], fault);
            text_free(&drawings[i].script);
            text_free(&drawings[i].image);
        }
    }
    free(drawings);
    return status;
}

// The folder may have an index.html of the user's own.
static const char *name_index(const options_t *options)
{
    FILE *file = fopen(path_of(options, "index", "html"), "r");
    char start[1024] = "";
    bool is_free = !file || fread(start, 1, sizeof start - 1, file) == 0 ||
                   strstr(start, "<title>" PICTURE_INDEX_TITLE "<");
    if (file)
        fclose(file);
    return is_free ? "index" : "scanbench-index";
}

static status_t save_index(const options_t *options, const gallery_t *gallery, const text_t *notes,
                           fault_t *fault)
{
    text_t page = {0};
    write_picture_index(gallery, formats[options->image], notes, &page);
    const char *path = path_of(options, name_index(options), "html");
    status_t status = save(options, path, &page, fault);
    if (status == STATUS_OK)
        tell(intern("%s shows the pictures, the most useful first", path));
    text_free(&page);
    return status;
}

static status_t plot(const options_t *options, const bool wanted[PLOT_KINDS], collection_t *collection,
                     gallery_t *gallery, fault_t *fault)
{
    text_t *notes = &collection->notes;
    for (plot_kind_t kind = 0; kind < PLOT_KINDS; kind++) {
        size_t before = gallery->count;
        if (wanted[kind])
            gallery_add(gallery, collection, kind);
        if (wanted[kind] && options->plots.count > 0 && gallery->count == before)
            add_note(notes, "there is no %s picture: it needs %s", plot_names[kind], plot_needs[kind]);
    }
    note_defied_ceilings(&collection->table, notes);
    note_series_left_out(gallery->set, gallery->most_series, "drawn", notes);
    if (gallery->thinned)
        add_note(notes,
                 "Curves of more than %zu sizes leave some out; a range given to --size brings them back.",
                 gallery->most_points);
    if (wanted[PLOT_LAUNCHES] && collection->profile_count > gallery->most_series)
        add_note(
            notes,
            "Only the first %zu of %zu profiles are drawn; --algorithm and --size bring back the others.",
            gallery->most_series, collection->profile_count);
    tell_notes(notes);
    if (gallery->count == 0)
        return FAIL(
            fault, STATUS_USAGE, "nothing to plot%s",
            options->plots.count ? "" : ": no scan or reduce row has a time to draw (check measures none)");
    if (options->output)
        TRY(make_folders(options->output, fault));
    TRY(draw(options, gallery, fault));
    return options->image == IMAGE_TERMINAL ? STATUS_OK : save_index(options, gallery, notes, fault);
}

status_t command_plot(options_t *options, fault_t *fault)
{
    // Where some series must be left out, a few of them say as much as many.
    enum { MOST_SERIES = 120, SAMPLE_OF_SERIES = 40, MOST_POINTS = 400 };
    if (options->file_count == 0 || (!options->output && options->image != IMAGE_TERMINAL))
        return FAIL(fault, STATUS_USAGE,
                    "plot needs result files and a folder: bench-run plot FILES -o DIR, or --image terminal");
    bool wanted[PLOT_KINDS];
    TRY(choose_kinds(&options->plots, wanted, fault));
    collection_t collection = {.takes_profiles = true};
    status_t status = read_for_showing(options, &collection, fault);
    if (status == STATUS_OK) {
        series_set_t set = gather_series(&collection.table);
        file_comparison_t comparison;
        gallery_t gallery = {.set = &set,
                             .comparison = find_comparison(&comparison, &collection) ? &comparison : NULL,
                             .most_series = set.ranked.count > MOST_SERIES ? SAMPLE_OF_SERIES : MOST_SERIES,
                             .most_points = MOST_POINTS};
        status = plot(options, wanted, &collection, &gallery, fault);
        gallery_free(&gallery);
        comparison_free(&comparison);
        series_set_free(&set);
    }
    collection_free(&collection);
    return status;
}
