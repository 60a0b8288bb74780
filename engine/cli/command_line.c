#include "engine/cli/command_line.h"

#include "stdlib/artifact/affinity.h"

#include <getopt.h>

const char options_help[] =
    "  --state-dir DIR       where sessions are kept (default: $XDG_STATE_HOME/ocl-engine)\n"
    "  --listen HOST:PORT    where to serve HTTP (default: the config's, or 127.0.0.1:18789)\n"
    "  --node NAME           this node's name in a cluster (default: one kept in the state "
    "folder)\n"
    "  --offline             call no provider or channel; replies say who got the message\n"
    "  --log-format FORMAT   text or json\n"
    "  --without-landlock    run on a kernel that cannot confine workers to their own files\n"
    "  --live                have doctor also call each model, bot and server; it costs money\n"
    "  --json                have a command print JSON\n"
    "  --help, --version\n";

static const struct option known_options[] = {
    {"state-dir", required_argument, NULL, 's'},
    {"listen", required_argument, NULL, 'l'},
    {"node", required_argument, NULL, 'n'},
    {"json", no_argument, NULL, 'j'},
    {"offline", no_argument, NULL, 'o'},
    {"log-format", required_argument, NULL, 'f'},
    {"without-landlock", no_argument, NULL, 'w'},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, 'V'},
    {"live", no_argument, NULL, 'L'},
    {0},
};

static bool parse_listen(const char *text, struct options *options, struct error *error)
{
    const char *colon = strrchr(text, ':');
    struct str host = {text, colon ? (size_t)(colon - text) : 0};
    uint64_t port = 0;
    if (str_ends_with(host, STR("]")) && str_consume(&host, STR("[")))
        host.len--;
    if (!colon || !host.len || host.len >= HOST_MAX_BYTES ||
        !str_to_uint(str_from(colon + 1), UINT16_MAX, &port))
        return error_set(error, "--listen takes HOST:PORT, such as 127.0.0.1:18789");
    memcpy(options->listen_host, host.ptr, host.len);
    options->listen_host[host.len] = '\0';
    options->listen_port = (uint32_t)port;
    return true;
}

static bool take_option(int option, const char *given, struct options *options, struct error *error)
{
    switch (option) {
    case 's':
        options->state_dir = optarg;
        return *optarg || error_set(error, "--state-dir needs a folder");
    case 'l':
        return parse_listen(optarg, options, error);
    case 'n':
        options->node = optarg;
        return node_name_check(str_from(optarg), error);
    case 'f':
        options->log_format = strcmp(optarg, "json") == 0 ? LOG_FORMAT_JSON : LOG_FORMAT_TEXT;
        return options->log_format == LOG_FORMAT_JSON || strcmp(optarg, "text") == 0 ||
               error_set(error, "--log-format takes text or json");
    case 'j':
        return options->json = true;
    case 'L':
        return options->live = true;
    case 'o':
        return options->offline = true;
    case 'w':
        return options->without_landlock = true;
    case 'h':
        return options->help = true;
    case 'V':
        return options->version = true;
    case ':':
        return error_set(error, "%s needs a value", given);
    default:
        return error_set(error, "unknown option %s", given);
    }
}

bool options_parse(int argc, char **argv, struct options *options, struct error *error)
{
    *options = (struct options){0};
    for (int option; (option = getopt_long(argc, argv, ":h", known_options, NULL)) != -1;) {
        if (!take_option(option, argv[optind - 1], options, error))
            return false;
    }
    if (options->live && options->offline)
        return error_set(error, "--live and --offline exclude each other");
    options->operands = argv + optind;
    options->operand_count = (size_t)(argc - optind);
    options->artifact = options->operand_count ? argv[argc - 1] : NULL;
    return true;
}
