// Chooses a data file's format, by its ending and its first bytes.
#include "data_files.h"

#include "base/base.h"
#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>

#define SAVE(array) "save one array with numpy.save('x.npy', " array ")"

// Formats that hold arrays, but are not read. The first that fits counts.
static const struct {
    const char *ending, *magic, *name, *advice;
} other_formats[] = {
    {".npz", "PK\3\4", "NumPy's .npz archive",
     SAVE("numpy.load(FILE)[NAME]") "; a sparse matrix has 'data', and 'indptr' for --segments"},
    {".xlsx", "PK\3\4", "an Excel workbook", "save one column as CSV"},
    {"", "PK\3\4", "a zip archive, as PyTorch's files are", SAVE("torch.load(FILE).numpy()")},
    {".safetensors", "", "a safetensors file", SAVE("safetensors.numpy.load_file(FILE)[NAME]")},
    {"", "%%MatrixMarket", "a Matrix Market .mtx file",
     SAVE("scipy.io.mmread(FILE).tocsr().data") ", and its .indptr for --segments"},
    {"", "MATLAB ", "a MATLAB file", SAVE("scipy.io.loadmat(FILE)[NAME]")},
    {"", "\x89HDF", "an HDF5 file", SAVE("h5py.File(FILE)[NAME]")},
    {"", "PAR1", "a Parquet file", SAVE("pandas.read_parquet(FILE)[NAME]")},
    {"", "ARROW1", "an Arrow file", SAVE("pandas.read_feather(FILE)[NAME]")},
    {"", "GGUF", "a GGUF file", SAVE("gguf.GGUFReader(FILE).tensors[0].data")},
    {".pkl", "\x80", "a Python pickle", SAVE("pandas.read_pickle(FILE)")},
    {".gz", "\x1f\x8b", "compressed with gzip", "unpack it with gunzip"},
};

static status_t refuse_other_formats(const char *path, const char *start, fault_t *fault)
{
    for (size_t i = 0; i < COUNT_OF(other_formats); i++)
        if (ends_with_any_case(path, other_formats[i].ending) &&
            strncmp(start, other_formats[i].magic, strlen(other_formats[i].magic)) == 0)
            return FAIL(fault, STATUS_USAGE, "%s is %s, which is not read; %s", path, other_formats[i].name,
                        other_formats[i].advice);
    return STATUS_OK;
}

// Leaves `start` as it is if the file cannot be read, which its reader then reports.
static void read_start(const char *path, char *start, size_t size)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return;
    start[fread(start, 1, size - 1, file)] = '\0';
    fclose(file);
}

static status_t read_raw(dataset_t *dataset, FILE *file, uint64_t bytes, fault_t *fault)
{
    const type_t *type = dataset->type;
    if (!type)
        return FAIL(fault, STATUS_USAGE, "a raw file does not say its element type: give --type");
    if (bytes % type->bytes)
        return FAIL(fault, STATUS_USAGE, "%" PRIu64 " bytes are not a whole number of %s elements", bytes,
                    type->name);
    dataset->n = bytes / type->bytes;
    dataset->values = allocate_array(bytes);
    if (!dataset->values)
        return FAIL(fault, STATUS_USAGE, "host memory has no room for its %s",
                    format_bytes((double)bytes).chars);
    if (fread(dataset->values, 1, bytes, file) != bytes)
        return FAIL(fault, STATUS_USAGE, "cannot read all %" PRIu64 " bytes", bytes);
    return STATUS_OK;
}

static status_t read_binary(dataset_t *dataset, const char *path, bool is_npy, uint64_t bytes, fault_t *fault)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return FAIL(fault, STATUS_USAGE, "cannot open %s: %s", path, strerror(errno));
    status_t status = is_npy ? read_npy(dataset, file, bytes, fault) : read_raw(dataset, file, bytes, fault);
    fclose(file);
    return status == STATUS_OK ? status : FAIL(fault, status, "%s: %s", path, fault->message);
}

// Text gets the first type that holds every value.
static status_t read_untyped_text(dataset_t *dataset, const char *path, fault_t *note, fault_t *fault)
{
    static const type_id_t candidates[] = {TYPE_I32, TYPE_I64, TYPE_U64, TYPE_F64};
    status_t status = STATUS_USAGE;
    for (size_t i = 0; i < COUNT_OF(candidates) && status != STATUS_OK; i++) {
        dataset_free(dataset);
        *dataset = (dataset_t){.type = &types[candidates[i]]};
        status = read_text_values(dataset, path, note, fault);
    }
    return status;
}

status_t dataset_read(dataset_t *dataset, const char *path, fault_t *note, fault_t *fault)
{
    *dataset = (dataset_t){.type = dataset->type};
    struct stat about;
    if (stat(path, &about) != 0)
        return FAIL(fault, STATUS_USAGE, "cannot open %s: %s", path, strerror(errno));
    if (S_ISDIR(about.st_mode))
        return FAIL(fault, STATUS_USAGE, "%s is a folder, not a data file", path);
    char start[16] = "";
    if (S_ISREG(about.st_mode))
        read_start(path, start, sizeof start);
    TRY(refuse_other_formats(path, start, fault));
    bool is_npy = ends_with_any_case(path, ".npy") || strncmp(start, NPY_MAGIC, strlen(NPY_MAGIC)) == 0;
    bool binary = is_npy || ends_with_any_case(path, ".bin");
    if (!S_ISREG(about.st_mode) && (binary || !dataset->type))
        return FAIL(fault, STATUS_USAGE, "%s can be read only once: it must be text, with one --type", path);

    status_t status = STATUS_OK;
    if (binary)
        status = read_binary(dataset, path, is_npy, (uint64_t)about.st_size, fault);
    else if (dataset->type)
        status = read_text_values(dataset, path, note, fault);
    else
        status = read_untyped_text(dataset, path, note, fault);
    if (status != STATUS_OK) {
        dataset_free(dataset);
        return status;
    }
    if (!dataset->values)
        dataset->values = allocate_zeroed(1, 1);
    dataset->digest = hash_bytes(dataset->values, dataset->n * dataset->type->bytes, 0);
    return STATUS_OK;
}

// NumPy has no bf16.
static const type_t *type_in_file(const char *path, const type_t *type)
{
    return type->id == TYPE_BF16 && ends_with_any_case(path, ".npy") ? &types[TYPE_F32] : type;
}

void values_write_header(FILE *file, const char *path, const type_t *type, dimensions_t shape)
{
    if (ends_with_any_case(path, ".npy"))
        write_npy_header(file, type_in_file(path, type), &shape);
}

void values_write(FILE *file, const char *path, const type_t *type, const void *values, uint64_t count)
{
    const type_t *stored = type_in_file(path, type);
    if (stored != type)
        for (uint64_t i = 0; i < count; i++)
            fwrite(&(bits_t){cast_bits(type, element_at(type, values, i), stored)}, stored->bytes, 1, file);
    else if (ends_with_any_case(path, ".npy") || ends_with_any_case(path, ".bin"))
        fwrite(values, type->bytes, count, file);
    else
        for (uint64_t i = 0; i < count; i++)
            fprintf(file, "%s\n", format_value(type, element_at(type, values, i)).chars);
}
