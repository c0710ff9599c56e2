#include "sender/flow/script.h"

#include "base/text.h"
#include "sender/credentials.h"
#include "sender/flow/exec.h"

#define HOST_JAR "scripthost/script-host.jar"
#define JARS "/usr/share/java/"
#define INSTALL "sudo apt-get install groovy libsaxonhe-java"

/* The first answer waits for the JVM and the compiler too, and the lockstep queue allows 30 s. */
enum { MAX_SOURCE_BYTES = 16 << 20, ANSWER_SECONDS = 25 };

const struct shape script_shape = {
    SHAPE_EITHER,
    .parts = SHAPE_PARTS(
        &shape_text,
        SHAPE_RECORD_OF(
            {"source", &shape_text, "The text itself, in place of a file.", true},
            {"name", &shape_text, "What errors call it."},
            {"asText", &shape_boolean,
             "Whether a stylesheet gives text, instead of bytes in the encoding that it names."}))};

static const struct language {
    const char *step, *needs, *jar, *variable;
} languages[] = {
    {"groovy", "Groovy 2.4", JARS "groovy-all.jar", "ORGSIM_GROOVY_JAR"},
    {"xslt", "Saxon-HE", JARS "Saxon-HE.jar", "ORGSIM_SAXON_JAR"},
};

struct script_host {
    struct line_child *child;
    int64_t exchanges; /* how many runs it has seen */
    json_t *ended;     /* those that it has not yet been told to forget */
};

static struct line_process warm_jvm;

static char *load_source(const struct node *script, char **path, GError **error)
{
    if (node_is(script, NODE_MAP))
        return g_strdup(node_text(script, "source", ""));
    g_autofree char *relative = node_path(script, error);
    if (!relative)
        return NULL;
    *path = g_canonicalize_filename(relative, NULL);
    if (g_file_test(relative, G_FILE_TEST_IS_REGULAR))
        return text_load(relative, MAX_SOURCE_BYTES, NULL, error);
    node_fail(script, error, "there is no file %s", relative);
    return NULL;
}

static bool add_program(struct flow_plan *plan, const struct node *script, const char *language,
                        GError **error)
{
    const struct node *step = plan->all_steps->pdata[plan->all_steps->len - 1];
    if (g_ptr_array_find(plan->scripts, step, NULL))
        return true;
    g_autofree char *path = NULL;
    g_autofree char *source = load_source(script, &path, error);
    if (!source)
        return false;
    g_autofree char *file = path ? g_path_get_basename(path) : g_strdup(node_text(script, "name", language));
    g_autofree char *valid_path = path ? g_utf8_make_valid(path, -1) : NULL;
    g_ptr_array_add(plan->scripts, (void *)step);
    json_array_append_new(plan->programs,
                          json_pack("{ss ss ss ss* ss sb}", "language", language, "file", file, "source",
                                    source, "path", valid_path, "function",
                                    node_text(step, "function", "processData"), "asText",
                                    node_is(script, NODE_MAP) && node_boolean(script, "asText", false)));
    plan->exec = plan->exec ? plan->exec : script;
    return true;
}

bool groovy_check(struct flow_plan *plan, const struct node *script, GError **error)
{
    node_foreach (node_get(plan->root, "jars"), entry) {
        g_autofree char *path = node_is(entry->value, NODE_SCALAR) ? node_path(entry->value, NULL) : NULL;
        if (!path || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return node_fail(entry->value, error, "there is no such jar");
    }
    return add_program(plan, script, "groovy", error);
}

bool xslt_check(struct flow_plan *plan, const struct node *stylesheet, GError **error)
{
    return add_program(plan, stylesheet, "xslt", error);
}

static const char *jar_of(const struct language *language)
{
    return g_getenv(language->variable) ? g_getenv(language->variable) : language->jar;
}

static bool check_language(const struct language *language, GError **error)
{
    g_autofree char *java = g_find_program_in_path("java");
    g_autofree char *host = text_built_path(HOST_JAR);
    if (!java)
        return fail(error, FAIL_HARNESS,
                    "a `%s` step needs Java and %s. Install them with: " INSTALL " default-jre-headless",
                    language->step, language->needs);
    if (!g_file_test(jar_of(language), G_FILE_TEST_IS_REGULAR))
        return fail(
            error, FAIL_HARNESS,
            "a `%s` step needs %s, and there is no %s. Name its jar in %s, or install it with: " INSTALL,
            language->step, language->needs, jar_of(language), language->variable);
    return g_file_test(host, G_FILE_TEST_IS_REGULAR) ||
           fail(error, FAIL_HARNESS,
                "a `%s` step needs an orgsim that was built with a JDK. Build it anew after: " INSTALL
                " default-jdk-headless",
                language->step);
}

bool script_check_machine(const struct flow_plan *plan, GError **error)
{
    for (const struct language *language = languages; language < languages + G_N_ELEMENTS(languages);
         language++) {
        bool is_used = false;
        for (unsigned i = 0; i < plan->scripts->len; i++)
            is_used |= node_get(plan->scripts->pdata[i], language->step) != NULL;
        if (is_used && !check_language(language, error))
            return false;
    }
    return true;
}

static char **host_command(void)
{
    /* Groovy 2.4 looks into the JDK's classes as Java 8 let it. */
    static const char *const opened[] = {
        "lang", "lang.invoke", "lang.reflect", "util", "util.regex", "util.stream", "util.concurrent", "io",
        "net",  "nio",         "nio.charset",  "text", "time",       "math",        "security"};
    g_autofree char *host = text_built_path(HOST_JAR);
    /* The last two were part of Java 8, on which tenants run. The JVM passes over a jar that is not there. */
    g_autofree char *class_path = g_strjoin(":", host, jar_of(&languages[0]), jar_of(&languages[1]),
                                            JARS "javax.activation.jar", JARS "jaxb-api.jar", NULL);
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_add_many(command, "java", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1",
                            "-XX:-UsePerfData", "-Xlog:disable", "-XX:+DisplayVMOutputToStderr",
                            "-XX:-OmitStackTraceInFastThrow", "-Dfile.encoding=UTF-8", "-Duser.timezone=UTC",
                            "-Duser.language=en", "-Duser.country=US", "-Dgroovy.grape.enable=false", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(opened); i++) {
        g_autofree char *option = g_strdup_printf("--add-opens=java.base/java.%s=ALL-UNNAMED", opened[i]);
        g_strv_builder_add(command, option);
    }
    g_strv_builder_add_many(command, "-cp", class_path, "orgsim.Host", NULL);
    return g_strv_builder_end(command);
}

static GString *describe_deployment(const struct flow *flow)
{
    GString *out = g_string_new(NULL);
    jw_object(out);
    jw_put_json(out, "programs", flow->plan->programs);
    jw_key(out, "credentials");
    credentials_write(flow->env.credentials, out);
    jw_put_array(out, "jars");
    node_foreach (node_get(flow->plan->root, "jars"), entry) {
        g_autofree char *relative = node_is(entry->value, NODE_SCALAR) ? node_path(entry->value, NULL) : NULL;
        g_autofree char *path = g_canonicalize_filename(relative ? relative : "", NULL);
        jw_string(out, path);
    }
    jw_array_end(out);
    jw_put_array(out, "valueMappings");
    node_foreach (node_get(flow->plan->root, "valueMappings"), group) {
        jw_object(out);
        node_foreach (group->value, entry)
            jw_put_string(out, entry->key->text, entry->value->text);
        jw_object_end(out);
    }
    jw_array_end(out);
    jw_object_end(out);
    return g_string_append_c(out, '\n');
}

static struct script_host *host_of(struct flow *flow)
{
    if (flow->script_host)
        return flow->script_host;
    struct line_child *child = line_child_new(flow->env.loop, host_command(), g_strdup("/"));
    line_child_keep_warm(child, &warm_jvm, describe_deployment(flow), ANSWER_SECONDS);
    flow->script_host = g_new(struct script_host, 1);
    *flow->script_host = (struct script_host){.child = child, .ended = json_array()};
    return flow->script_host;
}

void script_take(struct flow_run *run, const struct node *script)
{
    struct script_host *host = host_of(run->flow);
    unsigned program = 0;
    g_ptr_array_find(run->flow->plan->scripts, run->step_node, &program);
    run->exchange = run->exchange ? run->exchange : ++host->exchanges;

    GString *line = exec_begin_question(run);
    jw_put_integer(line, "program", program);
    jw_put_integer(line, "exchange", run->exchange);
    jw_put_json(line, "ended", host->ended);
    json_array_clear(host->ended);
    size_t size;
    const char *body = content_bytes(&run->content, &size);
    if (g_utf8_validate_len(body, size, NULL)) {
        jw_key(line, "body");
        jw_string_len(line, body, size);
    } else {
        g_autofree char *encoded = g_base64_encode((const guchar *)body, size);
        jw_put_string(line, "bodyBase64", encoded);
    }
    exec_ask(run, host->child, line);
}

void script_forget_run(const struct flow_run *run)
{
    if (run->exchange)
        json_array_append_new(run->flow->script_host->ended, json_integer(run->exchange));
}

void script_host_free(struct script_host *host)
{
    if (!host)
        return;
    line_child_free(host->child);
    json_decref(host->ended);
    g_free(host);
}
