/* occ: finds the command, parses its options and runs it. */
#include "compiler/commands/command.h"
#include "compiler/diagnostics/suggest.h"

#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <unistd.h>

static const struct command *const commands[] = {
#define COMMAND(name) &command_##name,
#include "compiler/commands/commands.def"
#undef COMMAND
};

/* What getopt_long() returns for the options that every command may have. */
enum { OPTION_HELP = 'h', OPTION_TARGET = 256, OPTION_VERSION, OPTION_FIRST_OWN };

static const struct command_option target_option = {
    "target", "NAME", "who will run the config: engine (the default) or openclaw", 0};

static void print_option(const struct command_option *option)
{
    int width = option->letter ? printf("  -%c, ", option->letter) : printf("      ");
    width += printf("--%s %s", option->name, option->value ? option->value : "");
    printf("%*s %s\n", width < 27 ? 27 - width : 0, "", option->help);
}

static void print_command_help(const struct command *command)
{
    printf("usage: occ %s\n\n%s.\n\n", command->usage, command->summary);
    for (const struct command_option *option = command->options; option && option->name; option++)
        print_option(option);
    if (command->takes_target)
        print_option(&target_option);
    print_option(&(struct command_option){"help", NULL, "show this text", OPTION_HELP});
}

static void print_help(void)
{
    puts("occ compiles and checks OpenClaw configs.\n\nusage:");
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        printf("  occ %-32s %s\n", commands[i]->usage, commands[i]->summary);
    puts("  occ COMMAND --help\n  occ --version\n\n"
         "Exit status: 0 fine; 1 errors in the input, a difference or a failed assertion;\n"
         "2 bad usage or an unreadable file.");
}

static const struct command *command_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(name, commands[i]->name) == 0)
            return commands[i];
    }
    return NULL;
}

struct getopt_tables {
    struct option longs[COMMAND_OPTIONS_MAX + 4];
    char letters[2 * COMMAND_OPTIONS_MAX + 3];
};

static void fill_tables(const struct command *command, struct getopt_tables *tables)
{
    struct option *next = tables->longs;
    char *letter = stpcpy(tables->letters, ":h");
    for (int i = 0; command->options && command->options[i].name; i++) {
        const struct command_option *option = &command->options[i];
        *next++ = (struct option){option->name, option->value ? required_argument : no_argument,
                                  NULL, OPTION_FIRST_OWN + i};
        if (option->letter) {
            *letter++ = option->letter;
            letter = stpcpy(letter, option->value ? ":" : "");
        }
    }
    if (command->takes_target)
        *next++ = (struct option){target_option.name, required_argument, NULL, OPTION_TARGET};
    *next++ = (struct option){"help", no_argument, NULL, OPTION_HELP};
    *next = (struct option){"version", no_argument, NULL, OPTION_VERSION};
}

static int option_index(const struct command *command, int code)
{
    int index = 0;
    if (code >= OPTION_FIRST_OWN)
        return code - OPTION_FIRST_OWN;
    while (command->options[index].letter != code)
        index++;
    return index;
}

/* A first word that is neither a command nor a file may be a misspelt command. */
static struct str likely_command(const char *word)
{
    struct suggestion suggestion = {.typed = str_from(word)};
    for (size_t i = 0; i < COUNT_OF(commands) && access(word, F_OK) != 0; i++)
        suggest_consider(&suggestion, str_from(commands[i]->name));
    return suggestion.best;
}

static enum exit_status run(const struct command *command, bool named, int argc, char **argv)
{
    AUTO(arena_release) struct arena arena = {0};
    struct invocation invocation = {.command = command};
    struct getopt_tables tables = {0};
    fill_tables(command, &tables);
    for (int code; (code = getopt_long(argc, argv, tables.letters, tables.longs, NULL)) != -1;) {
        switch (code) {
        case OPTION_HELP:
            named ? print_command_help(command) : print_help();
            return EXIT_FINE;
        case OPTION_VERSION:
            puts(PACKAGE_STRING);
            return EXIT_FINE;
        case OPTION_TARGET:
            invocation.target = target_named(str_from(optarg));
            if (invocation.target == TARGET_UNSPECIFIED)
                return command_misused(command, "--target is 'engine' or 'openclaw'");
            break;
        case ':':
            return command_misused(command, "%s needs a value", argv[optind - 1]);
        case '?':
            return optopt && optopt < OPTION_TARGET
                       ? command_misused(command, "unknown option '-%c'", optopt)
                       : command_misused(command, "unknown option '%s'", argv[optind - 1]);
        default:
            strs_push(&arena, &invocation.values[option_index(command, code)], str_from(optarg));
        }
    }
    invocation.files = argv + optind;
    invocation.file_count = argc - optind;
    if (invocation.file_count < command->least_files)
        return command_misused(command, "a file is missing");
    if (invocation.file_count > command->most_files)
        return command_misused(command, "unexpected '%s'", invocation.files[command->most_files]);
    return command->run(&invocation);
}

static enum exit_status dispatch(int argc, char **argv)
{
    const struct command *command = argc > 1 ? command_named(argv[1]) : NULL;
    if (command)
        return run(command, true, argc - 1, argv + 1);
    struct str meant = argc > 1 && argv[1][0] != '-' ? likely_command(argv[1]) : STR("");
    if (meant.len)
        return command_fail("'%s' is neither a command nor a file; did you mean '%s'?", argv[1],
                            meant.ptr);
    return run(commands[0], false, argc, argv);
}

int main(int argc, char **argv)
{
    enum exit_status status = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout))
        status = command_fail("cannot write the output: %s", strerror(errno));
    return (int)status;
}
