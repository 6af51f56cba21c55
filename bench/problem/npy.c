// NumPy's .npy format, versions 1 to 3: a magic string, a length, a Python dictionary, then the elements.
#include "data_files.h"

#include "base/base.h"
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

static const char magic[] = NPY_MAGIC;
enum { MAGIC_BYTES = sizeof magic - 1, MAX_HEADER_BYTES = 4096, MAX_AXES = 64 };

typedef struct {
    const type_t *element;
    bool big_endian, is_boolean;
    // Only in Fortran order, where the first axis varies fastest, and only those longer than 1.
    uint64_t axes[MAX_AXES];
    unsigned axis_count;
    dimensions_t shape; // with no count if it has too many
    uint64_t n, data_offset;
} npy_header_t;

// What follows `'key':`; empty when the key is absent.
static const char *value_of(const char *header, const char *key)
{
    const char *found = strstr(header, key);
    return found ? found + strlen(key) + strspn(found + strlen(key), "'\": ") : "";
}

static status_t parse_element(const char *descr, const type_t *wanted, npy_header_t *layout, fault_t *fault)
{
    // NumPy has no bf16, so ml_dtypes and JAX save it as two bytes with no type.
    if (strlen(descr) > 3 && strncmp(descr + 1, "V2", 2) == 0 && strchr("'\"", descr[3])) {
        layout->element = &types[TYPE_BF16];
        layout->big_endian = descr[0] == '>';
        return wanted == layout->element
                   ? STATUS_OK
                   : FAIL(
                         fault, STATUS_USAGE,
                         "dtype '%.3s' is two bytes of no type; if they are bfloat16, give --type bf16 alone",
                         descr);
    }
    bool known = strlen(descr) > 3 && strchr("<>|=", descr[0]) && strchr("uifb", descr[1]) &&
                 strchr(descr[1] == 'f' ? "248" : "1248", descr[2]) && strchr("'\"", descr[3]);
    if (!known)
        return FAIL(fault, STATUS_USAGE,
                    "dtype '%.*s' is not supported: save integers, float16, float32 or float64",
                    (int)min_u64(strcspn(descr, "'\""), 20), descr);
    layout->big_endian = descr[0] == '>';
    layout->is_boolean = descr[1] == 'b';
    layout->element =
        type_of(layout->is_boolean ? KIND_UNSIGNED : (kind_t)descr[1], (unsigned)(descr[2] - '0'));
    return STATUS_OK;
}

static status_t parse_shape(const char *header, npy_header_t *layout, fault_t *fault)
{
    const char *next = value_of(header, "shape");
    if (*next++ != '(')
        return FAIL(fault, STATUS_USAGE, "the header has no shape");
    bool fortran_order = *value_of(header, "fortran_order") == 'T';
    layout->n = 1;
    for (next += strspn(next, " "); *next != ')'; next += strspn(next, "L, ")) {
        char *end = NULL;
        uint64_t length = strtoull(next, &end, 10);
        if (!isdigit((unsigned char)*next) || __builtin_mul_overflow(layout->n, length, &layout->n))
            return FAIL(fault, STATUS_USAGE, "the header's shape is not a list of sizes");
        if (fortran_order && length > 1 && layout->n > 0) // 64 such axes would have overflowed
            layout->axes[layout->axis_count++] = length;
        if (layout->shape.count++ < MAX_DIMENSIONS)
            layout->shape.lengths[layout->shape.count - 1] = length;
        next = end;
    }
    if (layout->shape.count > MAX_DIMENSIONS)
        layout->shape.count = 0;
    return STATUS_OK;
}

static status_t read_header(FILE *file, const type_t *wanted, npy_header_t *layout, fault_t *fault)
{
    unsigned char start[MAGIC_BYTES + 2];
    if (fread(start, sizeof start, 1, file) != 1 || memcmp(start, magic, MAGIC_BYTES) != 0)
        return FAIL(fault, STATUS_USAGE, "not a .npy file: it does not start with NumPy's magic string");
    unsigned version = start[MAGIC_BYTES];
    if (version < 1 || version > 3)
        return FAIL(fault, STATUS_USAGE, ".npy version %u is not supported", version);

    uint32_t length = 0;
    size_t length_bytes = version == 1 ? 2 : 4;
    char header[MAX_HEADER_BYTES + 1] = "";
    if (fread(&length, length_bytes, 1, file) != 1 || length > MAX_HEADER_BYTES ||
        fread(header, 1, length, file) != length)
        return FAIL(fault, STATUS_USAGE, "the header is cut short, or longer than %d bytes",
                    MAX_HEADER_BYTES);
    layout->data_offset = sizeof start + length_bytes + length;
    TRY(parse_element(value_of(header, "descr"), wanted, layout, fault));
    return parse_shape(header, layout, fault);
}

static status_t convert_element(const type_t *from, bits_t stored, const type_t *to, bits_t *bits,
                                fault_t *fault)
{
    if (from->kind == KIND_FLOAT)
        return convert_real(to, float_from_bits(from, stored), bits, fault);
    bool negative = from->kind == KIND_SIGNED && (stored & sign_bit(from));
    return convert_whole(to, negative, negative ? (0 - stored) & all_bits(from) : stored, bits, fault);
}

// Where the file's element number `index` stands in C order.
static uint64_t place_of(const npy_header_t *layout, uint64_t index)
{
    uint64_t place = 0;
    for (unsigned axis = 0; axis < layout->axis_count; index /= layout->axes[axis++])
        place = place * layout->axes[axis] + index % layout->axes[axis];
    return place + index;
}

static status_t read_elements(dataset_t *dataset, FILE *file, const npy_header_t *layout, fault_t *fault)
{
    const type_t *from = layout->element;
    if (from == dataset->type && !layout->big_endian && layout->axis_count < 2) {
        bool whole = fread(dataset->values, from->bytes, dataset->n, file) == dataset->n;
        return whole ? STATUS_OK : FAIL(fault, STATUS_USAGE, "cannot read the elements");
    }
    for (uint64_t i = 0; i < dataset->n; i++) {
        bits_t stored = 0, bits = 0;
        if (fread(&stored, from->bytes, 1, file) != 1)
            return FAIL(fault, STATUS_USAGE, "cannot read element %" PRIu64, i);
        if (layout->big_endian)
            stored = __builtin_bswap64(stored) >> (64 - 8 * from->bytes);
        if (convert_element(from, stored, dataset->type, &bits, fault) != STATUS_OK)
            return FAIL(fault, STATUS_USAGE, "element %" PRIu64 " (%s) %s", place_of(layout, i),
                        format_value(from, stored).chars, fault->message);
        set_element(dataset->type, dataset->values, place_of(layout, i), bits);
    }
    return STATUS_OK;
}

status_t read_npy(dataset_t *dataset, FILE *file, uint64_t file_bytes, fault_t *fault)
{
    npy_header_t layout = {0};
    TRY(read_header(file, dataset->type, &layout, fault));
    uint64_t data_bytes = file_bytes - layout.data_offset;
    if (data_bytes / layout.element->bytes != layout.n || data_bytes % layout.element->bytes)
        return FAIL(fault, STATUS_USAGE,
                    "the header says %" PRIu64 " elements of %u bytes, but %" PRIu64 " bytes follow it",
                    layout.n, layout.element->bytes, data_bytes);
    // Sums of int8, int16 and booleans would soon wrap.
    bool widens = layout.is_boolean || (layout.element->kind == KIND_SIGNED && layout.element->bytes < 4);
    if (!dataset->type)
        dataset->type = widens ? &types[TYPE_I32] : layout.element;
    dataset->n = layout.n;
    dataset->shape = layout.shape;
    dataset->values = allocate_array(layout.n * dataset->type->bytes);
    if (!dataset->values)
        return FAIL(fault, STATUS_USAGE, "host memory has no room for its %" PRIu64 " elements", layout.n);
    return read_elements(dataset, file, &layout, fault);
}

void write_npy_header(FILE *file, const type_t *type, const dimensions_t *shape)
{
    enum { ALIGNMENT = 64, LEAD_BYTES = MAGIC_BYTES + 4 };
    text_t dictionary = {0};
    text_printf(&dictionary, "{'descr': '%c%c%u', 'fortran_order': False, 'shape': (",
                type->bytes == 1 ? '|' : '<', (char)type->kind, type->bytes);
    append_dimensions(&dictionary, shape, ", ");
    text_printf(&dictionary, "%s), }", shape->count == 1 ? "," : "");
    int bytes = (int)round_up(LEAD_BYTES + dictionary.length + 1, ALIGNMENT) - LEAD_BYTES;
    fprintf(file, "%s%c%c%c%c%-*s\n", magic, 1, 0, bytes % 256, bytes / 256, bytes - 1, dictionary.chars);
    text_free(&dictionary);
}
