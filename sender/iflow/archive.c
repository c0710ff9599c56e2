#include "sender/iflow/archive.h"

#include <glib/gstdio.h>
#include <string.h>
#include <zip.h>

#define MANIFEST "META-INF/MANIFEST.MF"
#define RESOURCES "src/main/resources/"

enum { MAX_ZIP_DEPTH = 3, MAX_FOLDER_DEPTH = 16 };

/* The limits count for one export with all that is inside it. */
struct unpacking {
    const char *path;
    GPtrArray *artifacts;
    uint64_t bytes;
    unsigned entries;
    GError **error;
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(zip_t, zip_discard)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(zip_file_t, zip_fclose)

static GHashTable *files_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
}

static void artifact_free(void *data)
{
    struct artifact *artifact = data;
    g_free(artifact->label);
    g_free(artifact->id);
    g_free(artifact->name);
    g_hash_table_unref(artifact->files);
    g_free(artifact);
}

GPtrArray *artifact_list_new(void)
{
    return g_ptr_array_new_with_free_func(artifact_free);
}

char *artifact_text(const struct artifact *artifact, const char *path)
{
    GBytes *file = g_hash_table_lookup(artifact->files, path);
    if (!file)
        return NULL;
    size_t size;
    const char *bytes = g_bytes_get_data(file, &size);
    size_t mark = size >= 3 && memcmp(bytes, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    return size > mark ? g_utf8_make_valid(bytes + mark, (gssize)(size - mark)) : g_strdup("");
}

/* A package holds each artifact as a zip of its own. */
static bool is_inner_zip(const char *name)
{
    return !strstr(name, RESOURCES) && (g_str_has_suffix(name, "_content") || g_str_has_suffix(name, ".zip"));
}

static bool is_wanted(const char *name)
{
    static const char *const endings[] = {".iflw", ".groovy", ".gsh", ".xsl", ".xslt", ".prop", MANIFEST};
    bool is_wanted = is_inner_zip(name);
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++)
        is_wanted |= g_str_has_suffix(name, endings[i]);
    return is_wanted && !strstr(name, "__MACOSX/");
}

static bool charge(struct unpacking *reading, uint64_t bytes)
{
    reading->bytes += MIN(bytes, ARCHIVE_MAX_BYTES + 1);
    if (++reading->entries > ARCHIVE_MAX_ENTRIES)
        return fail(reading->error, FAIL_INPUT, "%s has more than %d files", reading->path,
                    ARCHIVE_MAX_ENTRIES);
    return reading->bytes <= ARCHIVE_MAX_BYTES ||
           fail(reading->error, FAIL_INPUT, "%s holds more than %d MiB of models and scripts", reading->path,
                ARCHIVE_MAX_BYTES >> 20);
}

static bool read_entry(struct unpacking *reading, zip_t *zip, const zip_stat_t *entry, GHashTable *files)
{
    g_autoptr(zip_file_t) file = zip_fopen_index(zip, entry->index, 0);
    g_autofree char *bytes = g_malloc(entry->size + 1);
    /* Asking for one byte more makes libzip come to the end, where it compares the checksum. */
    if (!file || zip_fread(file, bytes, entry->size + 1) != (zip_int64_t)entry->size ||
        zip_fread(file, bytes, 1) != 0)
        return fail(reading->error, FAIL_INPUT, "%s: %s is damaged or encrypted", reading->path, entry->name);
    g_hash_table_insert(files, g_strdelimit(g_strdup(entry->name), "\\", '/'),
                        g_bytes_new_take(g_steal_pointer(&bytes), entry->size));
    return true;
}

static bool read_zip(struct unpacking *reading, zip_t *zip, GHashTable *files)
{
    for (zip_int64_t i = 0; i < zip_get_num_entries(zip, 0); i++) {
        zip_stat_t entry;
        if (zip_stat_index(zip, (zip_uint64_t)i, 0, &entry) != 0)
            return fail(reading->error, FAIL_INPUT, "%s: %s", reading->path, zip_strerror(zip));
        g_autofree char *name = g_strdelimit(g_strdup(entry.name), "\\", '/');
        if (!charge(reading, is_wanted(name) ? entry.size : 0))
            return false;
        if (is_wanted(name) && !read_entry(reading, zip, &entry, files))
            return false;
    }
    return true;
}

/* Links are not followed, since the folder may have come on a ticket. */
static bool read_folder(struct unpacking *reading, const char *inner, int depth, GHashTable *files)
{
    g_autofree char *folder = g_build_filename(reading->path, inner, NULL);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *base; listing && (base = g_dir_read_name(listing));) {
        g_autofree char *name = g_build_filename(inner, base, NULL);
        g_autofree char *path = g_build_filename(folder, base, NULL);
        GStatBuf status;
        if (*base == '.' || g_lstat(path, &status) != 0)
            continue;
        bool is_read = S_ISREG(status.st_mode) && is_wanted(name);
        char *bytes;
        size_t size;
        if (!charge(reading, is_read ? (uint64_t)status.st_size : 0))
            return false;
        if (S_ISDIR(status.st_mode) && depth < MAX_FOLDER_DEPTH &&
            !read_folder(reading, name, depth + 1, files))
            return false;
        if (is_read && !g_file_get_contents(path, &bytes, &size, NULL))
            return fail(reading->error, FAIL_INPUT, "cannot read %s", path);
        if (is_read)
            g_hash_table_insert(files, g_steal_pointer(&name), g_bytes_new_take(bytes, size));
    }
    return true;
}

static char *manifest_value(const struct artifact *artifact, const char *key)
{
    g_autofree char *manifest = artifact_text(artifact, MANIFEST);
    g_autoptr(GString) text = g_string_prepend_c(g_string_new(manifest), '\n');
    g_string_replace(text, "\r", "", 0);
    g_string_replace(text, "\n ", "", 0); /* A long line goes on after a space. */
    g_autofree char *start = g_strdup_printf("\n%s: ", key);
    const char *value = strstr(text->str, start);
    if (!value) {
        g_autofree char *base = g_path_get_basename(artifact->label);
        return g_utf8_make_valid(base, -1);
    }
    value += strlen(start);
    return g_strstrip(g_strndup(value, strcspn(value, ";\n")));
}

static void add_artifact(struct unpacking *reading, const char *label, const char *root, const GList *names,
                         GHashTable *files)
{
    struct artifact *artifact = g_new0(struct artifact, 1);
    artifact->label = g_build_filename(label, root, NULL);
    artifact->files = files_new();
    for (; names; names = names->next) {
        if (!g_str_has_prefix(names->data, root))
            continue;
        char *path = g_strdup((char *)names->data + strlen(root));
        g_hash_table_insert(artifact->files, path, g_bytes_ref(g_hash_table_lookup(files, names->data)));
        if (!artifact->model && g_str_has_prefix(path, RESOURCES) && g_str_has_suffix(path, ".iflw"))
            artifact->model = path;
    }
    artifact->id = manifest_value(artifact, "Bundle-SymbolicName");
    artifact->name = manifest_value(artifact, "Bundle-Name");
    g_ptr_array_add(reading->artifacts, artifact);
}

static bool sort_files(struct unpacking *reading, const char *label, GHashTable *files, int depth);

static bool read_inner_zip(struct unpacking *reading, const char *label, GBytes *bytes, int depth)
{
    zip_source_t *source =
        zip_source_buffer_create(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), 0, NULL);
    g_autoptr(zip_t) zip = zip_open_from_source(source, ZIP_RDONLY, NULL);
    if (!zip) {
        zip_source_free(source); /* It is a document of the package. */
        return true;
    }
    g_autoptr(GHashTable) files = files_new();
    return read_zip(reading, zip, files) && sort_files(reading, label, files, depth + 1);
}

/* An artifact's root is wherever src/main/resources is, since people zip the folder as well as its contents.
 */
static bool sort_files(struct unpacking *reading, const char *label, GHashTable *files, int depth)
{
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(files), (GCompareFunc)strcmp);
    g_autofree char *last_root = NULL;
    for (const GList *link = names; link; link = link->next) {
        const char *name = link->data, *resources = strstr(name, RESOURCES);
        g_autofree char *root = resources ? g_strndup(name, (size_t)(resources - name)) : NULL;
        g_autofree char *inner = g_build_filename(label, name, NULL);
        if (is_inner_zip(name) && depth < MAX_ZIP_DEPTH &&
            !read_inner_zip(reading, inner, g_hash_table_lookup(files, name), depth))
            return false;
        if (!root || g_strcmp0(root, last_root) == 0)
            continue;
        add_artifact(reading, label, root, names, files);
        g_free(last_root);
        last_root = g_steal_pointer(&root);
    }
    return true;
}

bool archive_read(const char *path, GPtrArray *artifacts, GError **error)
{
    struct unpacking reading = {.path = path, .artifacts = artifacts, .error = error};
    g_autoptr(GHashTable) files = files_new();
    unsigned before = artifacts->len;
    bool is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
    if (!is_folder && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return fail(error, FAIL_INPUT, "there is no zip file or folder %s", path);
    g_autoptr(zip_t) zip = is_folder ? NULL : zip_open(path, ZIP_RDONLY, NULL);
    if (!is_folder && !zip)
        return fail(error, FAIL_INPUT, "%s is not a zip file, or is cut short", path);
    if (!(zip ? read_zip(&reading, zip, files) : read_folder(&reading, "", 0, files)) ||
        !sort_files(&reading, path, files, 0))
        return false;
    return artifacts->len > before ||
           fail(error, FAIL_INPUT,
                "%s is not an export of SAP Cloud Integration: it has no iFlow or script under " RESOURCES,
                path);
}
