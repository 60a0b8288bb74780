/* Prints the processor time of one route_find() in nanoseconds: the best of several rounds, each
 * the mean over all the inputs.
 * usage: route_bench ARTIFACT INPUTS.jsonl */
#include "stdlib/artifact/router.h"
#include "stdlib/base/file.h"
#include "stdlib/base/json_reader.h"

#include <stdio.h>
#include <time.h>

enum { ROUNDS = 7, LOOKUPS_PER_ROUND = 1000000 };

struct inputs {
    VEC_FIELDS(struct route_input);
};

/* Copies the text out of its JSON tree, which would otherwise crowd the table out of the cache. */
static void keep_text(struct arena *arena, struct route_input *input)
{
    struct str *fields[] = {&input->channel,   &input->account,   &input->peer.id,
                            &input->peer.name, &input->parent.id, &input->parent.name,
                            &input->guild_id,  &input->team_id,   &input->team_name};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        *fields[i] = fields[i]->len ? arena_copy(arena, *fields[i]) : STR("");
    VEC_EACH (role, &input->roles)
        *role = arena_copy(arena, *role);
}

static bool read_inputs(const char *path, struct arena *arena, struct inputs *inputs,
                        struct error *error)
{
    AUTO(buf_release) struct buf text = {0};
    if (!file_read(path, 1024 * MIB, &text, error))
        return false;
    for (struct str rest = buf_str(&text), line; rest.len;) {
        str_cut(rest, '\n', &line, &rest);
        AUTO(json_release) struct json_object *object = json_parse_object(line, error);
        struct route_input *input = VEC_PUSH(arena, inputs);
        if (!object || !route_input_from_json(object, arena, input, error))
            return error_wrap(error, "%s:%u", path, inputs->count);
        keep_text(arena, input);
    }
    return inputs->count || error_set(error, "%s has no inputs", path);
}

static double nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static double time_round(const struct artifact *artifact, const struct inputs *inputs)
{
    struct route route;
    size_t lookups = 0;
    double start = nanoseconds();
    for (; lookups < LOOKUPS_PER_ROUND; lookups += inputs->count) {
        VEC_EACH (input, inputs)
            route_find(artifact, input, &route);
    }
    return (nanoseconds() - start) / (double)lookups;
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: route_bench ARTIFACT INPUTS.jsonl\n", stderr);
        return 2;
    }
    struct error error;
    struct inputs inputs = {0};
    AUTO(arena_release) struct arena arena = {0};
    AUTO(artifact_close) struct artifact *artifact = artifact_load(argv[1], &error);
    if (!artifact || !read_inputs(argv[2], &arena, &inputs, &error)) {
        fprintf(stderr, "route_bench: %s\n", error.message);
        return 2;
    }
    double best = time_round(artifact, &inputs);
    for (int round = 1; round < ROUNDS; round++) {
        double mean = time_round(artifact, &inputs);
        best = mean < best ? mean : best;
    }
    printf("%.1f\n", best);
    return 0;
}
