// Draws problems by a seed, from all that a grid's options and a kernel's header leave open. Only integers
// and exact arithmetic decide, so every machine draws the same.
#ifndef SCANBENCH_DRAW_H
#define SCANBENCH_DRAW_H

#include "batch_list.h"

typedef enum { OF_OP, OF_TYPE, OF_PRIMITIVE, OF_SIZE, OF_LENGTH, OF_INNER, OF_ENDS, CHOICE_COUNT } choice_t;

// Set the grid, and zero the rest.
typedef struct {
    const grid_t *grid;
    uint64_t tries, throws, turns[CHOICE_COUNT], problems, layouts, edges;
} dice_t;

// Counts a try. A draw gives up early where the options leave few problems open.
bool wants_more(dice_t *dice, uint64_t drawn);
// A number below the limit.
uint64_t throw_below(dice_t *dice, uint64_t limit);
// Random bits whose sequence, for each choice, covers its range more evenly than chance would.
uint64_t throw_evenly(dice_t *dice, choice_t choice);
// Each doubling between the bounds is as likely as another.
uint64_t log_uniform(uint64_t bits, bounds_t bounds);
// The same from 2, but half of them are powers of two, as the dimensions of real arrays are.
uint64_t draw_dimension(dice_t *dice, uint64_t bits, uint64_t most);

// What the cases of a drawn problem can take.
typedef struct {
    bool flat, rows, columns, segments;
    sizes_t sizes;
    bool keys;
    const kernel_header_t *header; // NULL for the built-in algorithms
} room_t;

static inline bool has_room(room_t room, uint64_t n)
{
    return size_at_most(room.sizes, n) == n;
}

// `kernel` is NULL for the grid's built-in algorithms.
room_t room_for(const grid_t *grid, const user_kernel_t *kernel, const batch_t *batch);
// Gives the batch's problem its n and the spec of its layout. False if this try found none.
bool draw_layout(dice_t *dice, room_t room, batch_t *batch);
// The same, with one dimension at an edge where kernels break: each dimension and each edge in turn.
bool draw_edge_layout(dice_t *dice, room_t room, batch_t *batch);
// Gives a drawn spec its form: the width of its offsets, keys, columns or a pitch. It may change n.
void draw_form(const dice_t *dice, room_t room, problem_t *problem);
// Along the middle axis, with `outer` raised until n is the multiple that the room asks for.
bool set_shape(room_t room, uint64_t outer, uint64_t length, uint64_t inner, problem_t *problem);

// Draws for the variants that a kernel's edge cases have built, and then adds its few very large cases.
void add_drawn_edge_cases(const grid_t *grid, const device_facts_t *device, const batch_list_t *variants,
                          batch_list_t *list);

#endif
