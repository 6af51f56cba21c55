// Pictures of results and profiles, as gnuplot scripts that hold their own data.
#ifndef SCANBENCH_PICTURES_H
#define SCANBENCH_PICTURES_H

#include "compare/compare.h"
#include "results/series.h"

typedef enum {
    PLOT_RATIOS,
    PLOT_SHARES,
    PLOT_DEVICES,
    PLOT_LENGTHS,
    PLOT_BANDWIDTH,
    PLOT_TIME,
    PLOT_SPEEDUP,
    PLOT_SHAPES,
    PLOT_LAUNCHES,
    PLOT_KINDS
} plot_kind_t;
extern const char *const plot_names[PLOT_KINDS];
// What the files must hold for there to be such a picture.
extern const char *const plot_needs[PLOT_KINDS];

typedef struct {
    plot_kind_t kind;
    size_t sizes;     // along its x axis; 0 if that is not the size
    size_t rank;      // of its series, or of the first of several; a profile comes after them all
    const char *name; // lower-case letters, digits and dashes, and no other picture's
    const char *caption;
    text_t data;
} picture_t;

// Set the first members, and zero the rest.
typedef struct {
    const series_set_t *set;
    const file_comparison_t *comparison; // from find_comparison; NULL if there is none
    size_t most_series, most_points;     // the latter in a curve

    picture_t *pictures;
    size_t count, capacity;
    text_map_t names;
    grouping_t chosen; // the series that are drawn, numbered by rank
    bool thinned;      // whether a curve had too many points
} gallery_t;

// Adds each picture of this kind that the files allow, within the gallery's limits.
void gallery_add(gallery_t *gallery, const collection_t *collection, plot_kind_t kind);
void gallery_free(gallery_t *gallery);

enum { FULL_WIDTH = 1000, BESIDE_TEXT = 800 }; // in pixels
// `format` is "png", "svg" or "terminal".
void picture_script(const picture_t *picture, const char *format, unsigned width, text_t *script);
// Appends what gnuplot draws from the script. STATUS_UNAVAILABLE where there is no gnuplot.
status_t gnuplot_draw(const text_t *script, text_t *image, fault_t *fault);

#endif
