// Writing the data that goes in front of a gnuplot script.
#ifndef SCANBENCH_GNUPLOT_H
#define SCANBENCH_GNUPLOT_H

#include "pictures.h"

// Appends a gnuplot string literal that stays text whatever `chars` holds.
void gnuplot_quote(text_t *script, const char *chars);
// Text that is too long for a picture is cut to `most` characters.
void gnuplot_set_text(text_t *script, const char *variable, const char *value, size_t most);
// The same for an element of an array. `index` is from 0.
void gnuplot_set_element(text_t *script, const char *array, size_t index, const char *value, size_t most);
// The same for the label of a tic, which gnuplot takes for a format.
void gnuplot_set_tic(text_t *script, const char *array, size_t index, const char *value, size_t most);

// A number that an algorithm's colour comes from, if it has none of its own.
unsigned tint_of(const char *algorithm);

// Starts a picture, whose name comes from its kind and its two headings. It lasts until the next.
picture_t *start_picture(gallery_t *gallery, plot_kind_t kind, const row_t *subject, const char *heading,
                         const char *subheading, size_t height);

// The series, and what stands beside them.
typedef struct {
    grouping_t all_series, baselines, models;
    grouping_t references; // so that CUB stands beside the same card's OpenCL kernels
} sorted_rows_t;

void add_curve_pictures(gallery_t *gallery, const sorted_rows_t *sorted, plot_kind_t kind);
void add_device_pictures(gallery_t *gallery, const sorted_rows_t *sorted);
void add_shape_pictures(gallery_t *gallery, const sorted_rows_t *sorted);
void add_launch_picture(gallery_t *gallery, const profile_t *profile);

#endif
