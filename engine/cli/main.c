#include "engine/cli/command_line.h"
#include "engine/cli/commands.h"
#include "engine/gateway/gateway.h"
#include "engine/gateway/services/memory/purge.h"

#include <stdio.h>
#include <sysexits.h>

enum { EXIT_USAGE = 2 };

static int serve(const struct options *options)
{
    struct spawner spawner;
    struct error error;
    gateway_prepare_process();
    if (spawner_start(&spawner, &error))
        return gateway_run(options, &spawner);
    log_error("cannot start", LOG_TEXT("cause", error.message));
    return EX_OSERR;
}

static void print_help(void)
{
    puts("usage: ocl-engine GATEWAY.BIN [OPTION...]\n"
         "       ocl-engine COMMAND [--state-dir DIR] [--json]\n\n"
         "Routes messages to the agents of an artifact that occ compiled. SIGHUP reloads the\n"
         "artifact. SIGTERM finishes the turns under way, then stops.\n\nOptions:");
    printf("%s\nCommands:\n", options_help);
    command_print_help(stdout);
}

static int refuse_usage(const char *message)
{
    fprintf(stderr, "ocl-engine: %s\nTry 'ocl-engine --help'.\n", message);
    return EXIT_USAGE;
}

static int run(int argc, char **argv)
{
    struct options options;
    const struct command *command = NULL;
    struct error error;
    if (!options_parse(argc, argv, &options, &error))
        return refuse_usage(error.message);
    if (options.help)
        print_help();
    else if (options.version)
        puts("ocl-engine " PACKAGE_VERSION);
    if (options.help || options.version)
        return EX_OK;

    log_set_format(options.log_format);
    if (!command_find(&options, &command, &error))
        return refuse_usage(error.message);
    if (options.live && !(command && command->run == command_doctor))
        return refuse_usage("--live is an option of doctor");
    if (command)
        return command->run(command, &options);
    return options.operand_count == 1
               ? serve(&options)
               : refuse_usage("give one artifact, made with: occ openclaw.json -o gateway.bin");
}

int main(int argc, char **argv)
{
    if (argc == 3 && str_is(str_from(argv[1]), PURGE_ARGUMENT))
        purge_main(argv[2]);
    int status = run(argc, argv);
    return fflush(stdout) == 0 && !ferror(stdout) ? status : EX_IOERR;
}
