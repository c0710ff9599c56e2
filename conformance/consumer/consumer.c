#include "conformance/consumer/consumer.h"

#include "base/instant.h"
#include "base/yaml.h"
#include "conformance/consumer/adapt.h"
#include "conformance/consumer/variables.h"
#include "sim/org_file.h"

#include <ftw.h>
#include <stdio.h>

#define WITHIN_MS MINUTES(1)

enum { OPEN_FOLDERS = 16, RESTARTS = 5 };

const struct shape consumer_shape = {
    SHAPE_RECORD,
    "consumer",
    .keys = SHAPE_KEYS(
        {"command", &shape_text_list,
         "The program and its arguments, run in this file's folder. They may hold names such as "
         "`${loginUrl}`."},
        {"env", SHAPE_MAP_OF(&shape_text), "Variables to set beside the ORGSIM_ ones."},
        {"features", &feature_list_shape, "What it supports. Default: the transport that it is seen to use."},
        {"org", &shape_any, "An org file or mapping with its objects, events, users and apps."},
        {"channel", &shape_text, "The channel that it always subscribes to. Default: each scenario's own."},
        {"object", &shape_text,
         "The event to publish, or the object to create, for `channel`. Default: the one that it is named "
         "after."},
        {"markerField", &shape_text,
         "The text field that carries the marker. Default: Ref__c, or Name for an object."},
        {"fields", &shape_any_map, "Values for the other fields of each event or record."},
        {"handsOn", &shape_text_list,
         "The fields that it must hand on, such as `Phone` or `BillingAddress.City`."},
        {"managedSubscription", &shape_text, "The managed subscription that it always uses."},
        {"reset", &shape_text_list, "A command that clears its state before each scenario."},
        {"observe", &shape_text_list,
         "A command that prints what it has stored, for a consumer that does not call the target."},
        {"breakSink", &shape_text_list,
         "With `observe`, a command that makes its writes fail, in place of a fault at the target."},
        {"mendSink", &shape_text_list, "The command that undoes `breakSink`."},
        {"restarts", &shape_count,
         "How often in a row it is started again after exiting for no reason. With 0, any exit fails. "
         "Default: 5."},
        {"startTimeout", &shape_duration,
         "How long it may take to subscribe. Default: 1m; 10m when attached."},
        {"within", &shape_duration,
         "How long it may take to hand on events or to recover. Default: 1h in virtual time, else 1m."}),
};

static struct node *describe_command(char **command)
{
    struct node *file = node_new(NODE_MAP, NULL);
    struct node *words = node_new(NODE_LIST, NULL);
    for (; command && *command; command++)
        node_append(words, node_new_scalar(*command, true, NULL));
    node_put(file, "command", words);
    return file;
}

static bool check_program(const struct consumer *consumer, const char *key, GError **error)
{
    const struct node *program = node_at(node_get(consumer->file, key), 0);
    if (!program || strstr(program->text, "${"))
        return true;
    g_autofree char *path = consumer->folder && strchr(program->text, '/')
                                ? g_canonicalize_filename(program->text, consumer->folder)
                                : g_strdup(program->text);
    g_autofree char *found = g_find_program_in_path(path);
    if (found)
        return true;
    bool exists = strchr(path, '/') && g_file_test(path, G_FILE_TEST_IS_REGULAR);
    return node_fail(program, error, "cannot run \"%s\": %s", program->text,
                     exists ? "the file is not executable" : "there is no such program");
}

static bool check_sink(const struct consumer *consumer, GError **error)
{
    const struct node *file = consumer->file;
    bool breaks = node_count(node_get(file, "breakSink")) > 0,
         mends = node_count(node_get(file, "mendSink")) > 0;
    bool complete = breaks && mends && consumer_is_observed(consumer);
    if ((breaks || mends) && !complete)
        return node_fail(node_key(file, breaks ? "breakSink" : "mendSink"), error,
                         "`breakSink`, `mendSink` and `observe` need each other");
    return check_program(consumer, "breakSink", error) && check_program(consumer, "mendSink", error);
}

static void add_feature(struct consumer *consumer, int feature)
{
    consumer->features |= 1U << feature;
}

/* Change events need a transport, which is Pub/Sub unless another is named. A nightly job queries, and
 * reconciling follows change events. */
static void imply_features(struct consumer *consumer)
{
    if (consumer->features & 1U << FEATURE_RECONCILES)
        add_feature(consumer, FEATURE_CDC);
    if ((consumer->features & 1U << FEATURE_CDC) && !(consumer->features & 1U << FEATURE_COMETD))
        add_feature(consumer, FEATURE_PUBSUB);
    if (consumer->features & 1U << FEATURE_NIGHTLY)
        add_feature(consumer, FEATURE_QUERY);
}

static bool read_file(struct consumer *consumer, GError **error)
{
    const struct node *file = consumer->file;
    if (!shape_check(&consumer_shape, file, error))
        return false;
    if (!consumer->attached && node_count(node_get(file, "command")) == 0)
        return node_fail(file, error, "a consumer needs a `command`, unless it is run with --attach");
    if (!node_is(node_get(file, "org"), NODE_NULL) &&
        !(consumer->org = org_file_resolve(node_get(file, "org"), error)))
        return false;
    node_foreach (node_get(file, "features"), feature)
        add_feature(consumer, node_word(feature->value, NULL, feature_names, 0));
    imply_features(consumer);
    consumer->start_timeout_ms = node_duration_ms(file, "startTimeout", 0);
    consumer->within_ms = node_duration_ms(file, "within", WITHIN_MS);
    consumer->within_is_given = node_get(file, "within") != NULL;
    consumer->restarts = (unsigned)node_integer(file, "restarts", RESTARTS);
    return check_sink(consumer, error) && (consumer->attached || check_program(consumer, "command", error)) &&
           check_program(consumer, "reset", error) && check_program(consumer, "observe", error) &&
           variables_check(consumer, error) && adapt_check(consumer, error);
}

struct consumer *consumer_new(const char *path, char **command, bool attached, GError **error)
{
    g_autoptr(Consumer) consumer = g_new0(struct consumer, 1);
    consumer->skips = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    consumer->attached = attached;
    consumer->templates = path != NULL;
    consumer->file = path ? yaml_load(path, error) : describe_command(command);
    if (path) {
        g_autofree char *absolute = g_canonicalize_filename(path, NULL);
        consumer->folder = g_path_get_dirname(absolute);
    }
    if (!consumer->file || !read_file(consumer, error) ||
        !(consumer->requirements = requirements_load(error)) ||
        !(consumer->scratch = g_dir_make_tmp("orgsim-conform-XXXXXX", error)))
        return NULL;
    consumer->trust_store = g_build_filename(consumer->scratch, "trust.p12", NULL);
    return g_steal_pointer(&consumer);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    remove(path);
    return 0;
}

void consumer_free(struct consumer *consumer)
{
    if (consumer->scratch)
        nftw(consumer->scratch, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    g_clear_pointer(&consumer->file, node_unref);
    g_clear_pointer(&consumer->org, node_unref);
    json_decref(consumer->requirements);
    g_hash_table_unref(consumer->skips);
    g_free(consumer->folder);
    g_free(consumer->scratch);
    g_free(consumer->trust_store);
    g_free(consumer->trial_failure);
    g_free(consumer->trial_output);
    g_free(consumer);
}

bool consumer_set_features(struct consumer *consumer, const char *list, GError **error)
{
    g_auto(GStrv) names = g_strsplit(*list ? list : " ", ",", -1);
    consumer->features = 0;
    for (char **name = names; *name; name++) {
        int feature = 0;
        while (feature < FEATURE_COUNT && strcmp(feature_names[feature], g_strstrip(*name)) != 0)
            feature++;
        if (feature == FEATURE_COUNT)
            return fail(error, FAIL_INPUT, "unknown feature \"%s\"; did you mean \"%s\"?", *name,
                        fail_nearest(*name, feature_names));
        add_feature(consumer, feature);
    }
    imply_features(consumer);
    return true;
}

const char *consumer_channel(const struct consumer *consumer)
{
    return node_text(consumer->file, "channel", consumer->attached ? SUITE_CHANNEL : NULL);
}

bool consumer_is_observed(const struct consumer *consumer)
{
    return node_count(node_get(consumer->file, "observe")) > 0;
}
