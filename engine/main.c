#include "engine/gateway/gateway.h"

#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sysexits.h>

enum { EXIT_USAGE = 2 };

/* What the spawner and the workers inherit too. */
static void prepare_process(void)
{
    umask(077);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN); /* so that a file size limit reads as a full disk */
    signal(SIGCHLD, SIG_DFL);
    sigset_t handled = gateway_signals();
    sigprocmask(SIG_BLOCK, &handled, NULL);

    struct rlimit descriptors;
    if (getrlimit(RLIMIT_NOFILE, &descriptors) == 0) {
        descriptors.rlim_cur = descriptors.rlim_max;
        setrlimit(RLIMIT_NOFILE, &descriptors);
    }
}

int main(int argc, char **argv)
{
    struct options options;
    struct error error;
    if (!options_parse(argc, argv, &options, &error)) {
        fprintf(stderr, "ocl-engine: %s\nTry 'ocl-engine --help'.\n", error.message);
        return EXIT_USAGE;
    }
    if (options.help || options.version) {
        fputs(options.help ? options_help : "ocl-engine " PACKAGE_VERSION "\n", stdout);
        return fflush(stdout) == 0 ? EX_OK : EX_IOERR;
    }
    log_set_format(options.log_format);
    prepare_process();

    struct spawner spawner;
    if (!spawner_start(&spawner, &error)) {
        log_error("cannot start", LOG_TEXT("cause", error.message));
        return EX_OSERR;
    }
    return gateway_run(&options, &spawner);
}
