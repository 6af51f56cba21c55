// Writing the data that goes in front of a gnuplot script.
#ifndef SCANBENCH_GNUPLOT_H
#define SCANBENCH_GNUPLOT_H

#include "pictures.h"

// Appends a gnuplot string literal that stays text whatever `chars` holds.
void gnuplot_quote(text_t *script, const char *chars);
// Text that is too long for a picture is cut to `most` characters.
void gnuplot_set_text(text_t *script, const char *variable, const char *value, size_t most);
// Sets the elements to the names, each shortened so that it can be told from the others.
void gnuplot_set_names(text_t *script, const char *array, const char *const *names, size_t count,
                       size_t most);
// Sets one element, from 0, to the label of a tic, which gnuplot takes for a format.
void gnuplot_set_tic(text_t *script, const char *array, size_t index, const char *value, size_t most);

// A number that an algorithm's colour comes from, if it has none of its own.
unsigned tint_of(const char *algorithm);

// Starts a picture, whose name comes from its kind and its two headings. It lasts until the next. `subject`
// is a row of its series, or NULL.
picture_t *start_picture(gallery_t *gallery, plot_kind_t kind, const row_t *subject, const char *heading,
                         const char *subheading, size_t height);

// Adds a line under the headings of a picture, to say what it leaves out.
void add_remark(picture_t *picture, const char *remark);
// Names the algorithms that are drawn with a time that includes the host's.
void remark_on_host(picture_t *picture, const group_t *curves, size_t count);

// Sets what plots/curves.gp needs of each curve.
void label_curves(text_t *data, const char *const *names, const size_t *tints, size_t count, size_t most);

void add_ratio_pictures(gallery_t *gallery);
void add_share_pictures(gallery_t *gallery);
void add_length_pictures(gallery_t *gallery);
void add_curve_picture(gallery_t *gallery, const group_t *series, plot_kind_t kind);
void add_device_pictures(gallery_t *gallery);
void add_shape_picture(gallery_t *gallery, const group_t *series);
void add_launch_picture(gallery_t *gallery, const profile_t *profile);

#endif
