#include "reports/merge.h"

#include "base/json_text.h"
#include "base/printable.h"
#include "base/text.h"
#include "reports/results.h"

#include <stdio.h>
#include <sys/stat.h>

enum { MAX_FILE_BYTES = 1 << 30, MAX_NAMED_SHARDS = 100 };

struct merge {
    json_t *results;
    GHashTable *ids; /* of the scenarios so far */
    const char *folder;
    json_t *shards; /* as keys, such as "1/4" */
    guint64 shard_count;
};

static json_t *load_results(const char *path, GError **error)
{
    size_t length;
    json_error_t cause;
    g_autofree char *text = text_load(path, MAX_FILE_BYTES, &length, error);
    g_autoptr(json_t) results =
        text ? json_read(text, length, JSON_MAX_FILE_VALUES, JSON_ALLOW_NUL, &cause) : NULL;
    if (json_is_array(json_object_get(results, "scenarios")))
        return g_steal_pointer(&results);
    if (results)
        fail(error, FAIL_INPUT, "%s:1:1: these are not the results of a run: `scenarios` is missing", path);
    else if (text)
        fail(error, FAIL_INPUT, "%s:%d:%d: %s", path, cause.line, cause.column, cause.text);
    return NULL;
}

/* A results.json may have come without its journals; the merged one then names none. */
static bool copy_file(const struct merge *merge, json_t *scenario, const char *from, const char *key,
                      const char *suffix, GError **error)
{
    size_t length;
    g_autofree char *old_name = g_path_get_basename(json_text_or(scenario, key, "."));
    g_autofree char *source = g_build_filename(from, "journals", old_name, NULL);
    json_object_del(scenario, key);
    if (!merge->folder || !g_file_test(source, G_FILE_TEST_IS_REGULAR))
        return true;
    g_autofree char *name = g_strconcat("journals/", json_text_or(scenario, "id", ""), suffix, NULL);
    g_autofree char *target = g_build_filename(merge->folder, name, NULL);
    g_autofree char *text = text_load(source, MAX_FILE_BYTES, &length, error);
    json_object_set_new(scenario, key, json_string(name));
    return text && text_save(target, text, length, error);
}

static bool add_scenario(struct merge *merge, json_t *scenario, const char *from, GError **error)
{
    g_autofree char *wanted = result_safe_id(json_text_or(scenario, "id", "scenario"));
    char *id = g_strdup(wanted);
    for (unsigned twin = 2; g_hash_table_contains(merge->ids, id); twin++) {
        g_free(id);
        id = g_strdup_printf("%s-%u", wanted, twin);
    }
    g_hash_table_add(merge->ids, id);
    json_object_set_new(scenario, "id", json_string(id));
    json_array_append(json_object_get(merge->results, "scenarios"), scenario);
    return copy_file(merge, scenario, from, "journal", ".jsonl", error) &&
           copy_file(merge, scenario, from, "events", ".fates.json", error);
}

static void add_shard(struct merge *merge, const char *shard, const char *file)
{
    const char *slash = shard ? strchr(shard, '/') : NULL;
    if (!slash)
        return;
    if (json_object_get(merge->shards, shard))
        printable_printf(stderr, "warning: %s: shard %s is counted twice\n", file, shard);
    json_object_set_new(merge->shards, shard, json_true());
    merge->shard_count = MAX(merge->shard_count, g_ascii_strtoull(slash + 1, NULL, 10));
}

/* A run is one shard, or itself a merge that lacks some. */
static void add_shards(struct merge *merge, json_t *run, const char *file)
{
    json_t *shard;
    size_t i;
    add_shard(merge, json_text_or(run, "shard", NULL), file);
    json_array_foreach (json_object_get(run, "shards"), i, shard)
        add_shard(merge, json_string_value(shard), file);
    json_object_del(run, "shard");
    json_object_del(run, "shards");
    json_object_del(run, "missingShards");
}

static void note_missing_shards(const struct merge *merge)
{
    g_autoptr(json_t) missing = json_array();
    for (guint64 i = 1; i <= merge->shard_count && json_array_size(missing) < MAX_NAMED_SHARDS; i++) {
        g_autoptr(json_t) shard =
            json_sprintf("%" G_GUINT64_FORMAT "/%" G_GUINT64_FORMAT, i, merge->shard_count);
        if (!json_object_get(merge->shards, json_string_value(shard)))
            json_array_append(missing, shard);
    }
    if (json_array_size(missing) == 0)
        return;
    json_t *present = json_array();
    for (void *each = json_object_iter(merge->shards); each;
         each = json_object_iter_next(merge->shards, each))
        json_array_append_new(present, json_string(json_object_iter_key(each)));
    json_object_set_new(merge->results, "shards", present);
    json_object_set(merge->results, "missingShards", missing);
    fprintf(stderr, "Incomplete: this report has only %zu of %" G_GUINT64_FORMAT " shards\n",
            json_array_size(present), merge->shard_count);
}

static char *results_file(const char *path)
{
    return g_file_test(path, G_FILE_TEST_IS_DIR) ? g_build_filename(path, "results.json", NULL)
                                                 : g_strdup(path);
}

/* Shards run side by side, so the whole took as long as the slowest. */
static bool add_run(struct merge *merge, const char *path, GError **error)
{
    g_autofree char *file = results_file(path);
    g_autofree char *from = g_path_get_dirname(file);
    g_autoptr(json_t) run = load_results(file, error);
    json_t *scenario, *duration = json_object_get(run, "durationMs");
    size_t i;
    json_array_foreach (json_object_get(run, "scenarios"), i, scenario)
        if (!add_scenario(merge, scenario, from, error))
            return false;
    if (json_number_value(duration) > json_number_value(json_object_get(merge->results, "durationMs")))
        json_object_set(merge->results, "durationMs", duration);
    add_shards(merge, run, file);
    json_object_update_missing(merge->results, run);
    return run != NULL;
}

/* The journals of an earlier run would replace those of a later one in `folder` before they are read. */
static bool check_folder(char **paths, const char *folder, GError **error)
{
    struct stat target, source;
    if (!folder || stat(folder, &target) != 0)
        return true;
    for (char **path = paths; *path; path++) {
        g_autofree char *file = results_file(*path);
        g_autofree char *from = g_path_get_dirname(file);
        if (path != paths && stat(from, &source) == 0 && source.st_dev == target.st_dev &&
            source.st_ino == target.st_ino)
            return fail(
                error, FAIL_INPUT,
                "merging into %s could overwrite its journals; name it first, or choose another folder",
                folder);
    }
    return true;
}

json_t *merge_results(char **paths, const char *folder, GError **error)
{
    if (!check_folder(paths, folder, error))
        return NULL;
    g_autoptr(GHashTable) ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(json_t) results = json_pack("{s{}s[]}", "summary", "scenarios");
    g_autoptr(json_t) shards = json_object();
    struct merge merge = {.results = results, .ids = ids, .folder = folder, .shards = shards};
    for (; *paths; paths++)
        if (!add_run(&merge, *paths, error))
            return NULL;
    note_missing_shards(&merge);
    results_tally(results);
    return g_steal_pointer(&results);
}
