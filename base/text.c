#include "base/text.h"

#include "base/large_text.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

static bool refuse_size(const char *name, size_t max_bytes, GError **error)
{
    return fail(error, FAIL_INPUT, "%s:1:1: larger than the limit of %zu MiB", name, max_bytes >> 20);
}

bool text_check(const char *name, const char *text, size_t length, size_t max_bytes, GError **error)
{
    const char *bad;
    if (length > max_bytes)
        return refuse_size(name, max_bytes, error);
    if (g_utf8_validate_len(text, length, &bad))
        return true;

    unsigned line = 1, column = 1;
    for (const char *c = text; c < bad; c = g_utf8_next_char(c)) {
        line += *c == '\n';
        column = *c == '\n' ? 1 : column + 1;
    }
    return fail(error, FAIL_INPUT,
                "%s:%u:%u: not UTF-8 text (byte 0x%02X); save the file with the encoding UTF-8", name, line,
                column, (unsigned char)*bad);
}

static bool convert(GString *text, const char *name, const char *encoding, GError **error)
{
    gsize size = 0;
    g_autofree char *converted =
        g_convert(text->str, (gssize)text->len, "UTF-8", encoding, NULL, &size, NULL);
    if (!converted)
        return fail(error, FAIL_INPUT, "%s: the text is not %s", name, encoding);
    g_string_append_len(g_string_truncate(text, 0), converted, (gssize)size);
    return true;
}

static char *read_encoded(FILE *file, const char *name, const char *encoding, size_t max_bytes,
                          size_t *length, GError **error)
{
    struct stat status = {0};
    if (fstat(fileno(file), &status) == 0 && (size_t)status.st_size > max_bytes) {
        refuse_size(name, max_bytes, error);
        return NULL;
    }
    /* A pipe tells no size, so the ceiling holds while reading too. */
    g_autoptr(GString) text = g_string_new(NULL);
    char block[1 << 16];
    for (size_t got; (got = fread(block, 1, sizeof block, file)) > 0;) {
        if (text->len + got > max_bytes) {
            refuse_size(name, max_bytes, error);
            return NULL;
        }
        g_string_append_len(text, block, (gssize)got);
    }
    if (ferror(file)) {
        fail(error, FAIL_INPUT, "%s: cannot read it: %s", name, g_strerror(errno));
        return NULL;
    }
    if (encoding && !convert(text, name, encoding, error))
        return NULL;
    if (g_str_has_prefix(text->str, BYTE_ORDER_MARK))
        g_string_erase(text, 0, strlen(BYTE_ORDER_MARK));
    if (!text_check(name, text->str, text->len, max_bytes, error))
        return NULL;
    if (length)
        *length = text->len;
    return g_string_free(g_steal_pointer(&text), false);
}

char *text_read(FILE *file, const char *name, size_t max_bytes, size_t *length, GError **error)
{
    return read_encoded(file, name, NULL, max_bytes, length, error);
}

char *text_load(const char *path, size_t max_bytes, size_t *length, GError **error)
{
    return text_load_encoded(path, NULL, max_bytes, length, error);
}

char *text_load_encoded(const char *path, const char *encoding, size_t max_bytes, size_t *length,
                        GError **error)
{
    FILE *file = fopen(path, "rbe");
    if (!file) {
        fail(error, FAIL_INPUT, "%s: cannot read it: %s", path, g_strerror(errno));
        return NULL;
    }
    char *text = read_encoded(file, path, encoding, max_bytes, length, error);
    fclose(file);
    return text;
}

bool text_save(const char *path, const char *text, size_t length, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GError) cause = NULL;

    if (g_mkdir_with_parents(folder, 0777) != 0)
        return fail(error, FAIL_HARNESS, "cannot make the folder %s: %s", folder, g_strerror(errno));
    GFileSetContentsFlags how = G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING;
    if (!g_file_set_contents_full(path, text, (gssize)length, how, 0666, &cause))
        return fail(error, FAIL_HARNESS, "cannot write %s: %s", path, cause->message);
    return true;
}

/* An installed program has share/orgsim beside its bin/. Any other has the file in `tree`, or if that is NULL
 * in its own folder. */
static char *find_own_file(const char *relative, const char *tree)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(program ? program : ".");
    g_autofree char *installed = g_build_filename(folder, "..", "share", "orgsim", NULL);
    const char *root = g_file_test(installed, G_FILE_TEST_IS_DIR) ? installed : tree ? tree : folder;
    return g_canonicalize_filename(relative, root);
}

char *text_bundled_path(const char *relative)
{
    return find_own_file(relative, ORGSIM_SOURCE_DIR);
}

char *text_built_path(const char *name)
{
    return find_own_file(name, NULL);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

char **text_bundled_names(const char *folder)
{
    g_autofree char *path = text_bundled_path(folder);
    g_autoptr(GDir) dir = g_dir_open(path, 0, NULL);
    GPtrArray *names = g_ptr_array_new();

    for (const char *name; dir && (name = g_dir_read_name(dir));)
        if (g_str_has_suffix(name, ".yaml"))
            g_ptr_array_add(names, g_strndup(name, strlen(name) - strlen(".yaml")));
    g_ptr_array_sort(names, compare_names);
    g_ptr_array_add(names, NULL);
    return (char **)g_ptr_array_free(names, false);
}

static void add_to_checksum(const char *piece, size_t size, void *checksum)
{
    g_checksum_update(checksum, (const guchar *)piece, (gssize)size);
}

char *text_digest(const void *bytes, size_t size, char digest[TEXT_DIGEST_SIZE])
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
    large_text_each_piece(bytes, size, add_to_checksum, checksum);
    g_strlcpy(digest, g_checksum_get_string(checksum), TEXT_DIGEST_SIZE);
    return digest;
}
