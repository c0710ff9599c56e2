/* Picks the subcommand, and gives every one of them the same options parser and error output. */
#include "base/printable.h"
#include "cli/command.h"

#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <sqlite3.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

static const struct command {
    const char *name;
    command_main *main;
    const char *summary;
} commands[] = {
    {"run", command_run, "Run scenarios against the built-in sender"},
    {"serve", command_serve, "Run the org, the mock target, the control API and the console"},
    {"send", command_send, "Run the sender and its flow in real time, against any org"},
    {"resend", command_resend, "List the messages that `send` could not deliver, or send them again"},
    {"conform", command_conform, "Run the conformance suite against a consumer"},
    {"explore", command_explore, "Add random trouble to a scenario, and shrink what fails"},
    {"ctl", command_ctl, "Send steps to a running org"},
    {"explain", command_explain, "Tell one event's story from a journal"},
    {"import", command_import, "Turn captured messages into a scenario, or describes into an org file"},
    {"find", command_find, "Find the errors and scenarios that fit a ticket"},
    {"init", command_init, "Start a project, or a scenario from a bundled one"},
    {"check", command_check, "Check files without running them"},
    {"schema", command_schema, "Print the JSON Schema of the file formats"},
    {"report", command_report, "Merge the results of several runs"},
};

static const struct command *find_command(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (strcmp(commands[i].name, name) == 0)
            return &commands[i];
    return NULL;
}

static void print_usage(FILE *stream)
{
    fputs("Usage: orgsim COMMAND [OPTION...]\n\nA simulated Salesforce org that says what became of every "
          "event.\n\nCommands:\n",
          stream);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(stream, "  %-9s%s\n", commands[i].name, commands[i].summary);
    fputs("\n`orgsim COMMAND --help` lists a command's options, with an example.\n"
          "To try orgsim, run `orgsim init demo`, and then `orgsim run demo`.\n",
          stream);
}

static int refuse_command(const char *name)
{
    const char *names[G_N_ELEMENTS(commands) + 1] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        names[i] = commands[i].name;
    const char *likeliest = fail_likeliest(name, names);
    if (likeliest)
        printable_printf(stderr, "orgsim: unknown command \"%s\"; did you mean \"%s\"?\n", name, likeliest);
    else
        printable_printf(stderr, "orgsim: unknown command \"%s\"; see `orgsim --help`\n", name);
    return FAIL_INPUT;
}

/* GLib keeps the `--` when an operand after it begins with a dash. */
static void drop_separator(int *argc, char **argv)
{
    for (int i = 1; i < *argc; i++)
        if (strcmp(argv[i], "--") == 0) {
            memmove(&argv[i], &argv[i + 1], (size_t)(*argc - i - 1) * sizeof *argv);
            argv[--*argc] = NULL;
            return;
        }
}

/* GLib would read `-j1` as two options and take the next argument for the number, so it becomes `--jobs=1`.
 */
static void spell_out_attached_values(const GOptionEntry *options, char **argv)
{
    for (; *argv && !g_str_equal(*argv, "--"); argv++) {
        for (const GOptionEntry *option = options; option && option->long_name; option++) {
            bool names_it = option->short_name && (*argv)[0] == '-' && (*argv)[1] == option->short_name;
            if (!names_it || option->arg == G_OPTION_ARG_NONE || !(*argv)[2])
                continue;
            g_autofree char *whole = g_strconcat("--", option->long_name, "=", *argv + 2, NULL);
            *argv = (char *)g_intern_string(whole);
        }
    }
}

bool command_parse(const struct command_usage *usage, const GOptionEntry *options, int *argc, char ***argv,
                   GError **error)
{
    const struct command *command = find_command((*argv)[0]);
    g_autofree char *program = g_strconcat("orgsim ", command->name, NULL);
    g_autofree char *example = g_strconcat("Example:\n  ", usage->example, "\n", NULL);
    g_autoptr(GOptionContext) context = g_option_context_new(usage->operands);
    g_autoptr(GError) cause = NULL;

    g_set_prgname(program);
    g_option_context_set_summary(context, command->summary);
    g_option_context_set_description(context, example);
    if (options)
        g_option_context_add_main_entries(context, options, NULL);
    spell_out_attached_values(options, *argv);
    if (!g_option_context_parse(context, argc, argv, &cause))
        return fail(error, FAIL_INPUT, "%s: %s; see `%s --help`", program, cause->message, program);
    drop_separator(argc, *argv);

    int operands = *argc - 1;
    if (operands < usage->min_operands || (usage->max_operands >= 0 && operands > usage->max_operands))
        return fail(error, FAIL_INPUT, "usage: %s [OPTION...]%s%s\nexample: %s", program,
                    usage->operands ? " " : "", usage->operands ? usage->operands : "", usage->example);
    return true;
}

int command_fail(const GError *error)
{
    fflush(stdout);
    printable_printf(stderr, "%s\n", error->message);
    return (int)fail_kind_of(error);
}

/* The usual soft limit of 1,024 descriptors is below what a load test opens. */
static void raise_descriptor_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = MAX(limit.rlim_cur, MIN(limit.rlim_max, 65536));
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

int main(int argc, char **argv)
{
    /* Arguments are UTF-8 whatever the user's locale, and numbers keep their decimal point. */
    setlocale(LC_CTYPE, "C.UTF-8");
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    raise_descriptor_limit();
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0); /* counting takes a lock on every allocation */

    if (argc < 2) {
        print_usage(stderr);
        return FAIL_INPUT;
    }
    if (argc == 3 && strcmp(argv[1], "help") == 0) {
        argv[1] = argv[2];
        argv[2] = (char *)"--help";
    }
    if (g_strv_contains((const char *const[]){"--help", "-h", "help", NULL}, argv[1])) {
        print_usage(stdout);
        return 0;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("orgsim " ORGSIM_VERSION);
        return 0;
    }
    const struct command *command = find_command(argv[1]);
    if (!command)
        return refuse_command(argv[1]);

    int status = command->main(argc - 1, argv + 1);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        if (errno != EPIPE) /* a reader such as `head` has seen enough */
            perror("orgsim: cannot write the output");
        return FAIL_HARNESS;
    }
    return status;
}
