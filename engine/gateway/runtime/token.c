#include "engine/gateway/runtime/token.h"

#include "engine/os/log.h"
#include "engine/state/cluster/cluster.h"
#include "stdlib/base/file.h"
#include "stdlib/base/random.h"
#include "stdlib/base/unicode.h"

#include <errno.h>
#include <stdlib.h>

enum { TOKEN_BYTES = 24 };

struct token {
    struct runtime *runtime;
    struct cluster_watcher watcher;
    struct table_handle agreement;
    bool needed;      /* the config has none */
    struct str offer; /* in the deployment's arena */
    bool agreed;      /* the offer is the cluster's */
};

static struct str path_in(struct str folder, struct arena *arena)
{
    return arena_printf(arena, "%.*s/token", STR_ARG(folder));
}

/* Gives an empty one if there is no file. */
static bool load(struct str path, struct arena *arena, struct str *value, struct error *error)
{
    AUTO(buf_release) struct buf content = {0};
    *value = STR("");
    if (!file_read(path.ptr, KIB, &content, error))
        return error->system == ENOENT;
    *value = arena_copy(arena, unicode_trim(buf_str(&content)));
    return value->len || error_set(error, "%s is empty; delete it to get a new token", path.ptr);
}

static bool save(struct str path, struct str value, struct error *error)
{
    AUTO(buf_release) struct buf content = {0};
    buf_printf(&content, "%.*s\n", STR_ARG(value));
    return file_replace(path.ptr, buf_str(&content), 0600, error);
}

static void keep_in_file(struct str folder, struct str value)
{
    AUTO(arena_release) struct arena arena = {0};
    struct str path = path_in(folder, &arena);
    struct str kept;
    struct error error;
    if (load(path, &arena, &kept, &error) && str_eq(kept, value))
        return;
    if (!save(path, value, &error))
        log_error("cannot write the cluster's API token", LOG_TEXT("cause", error.message));
    else if (kept.len)
        log_warning("replaced this node's API token with the cluster's", LOG_STR("file", path));
    else
        log_info("wrote the cluster's API token", LOG_STR("file", path));
}

static void on_agreed(void *context, const struct table_answer *answer)
{
    struct token *token = context;
    struct deployment *deployment = token->runtime->deployment;
    if (answer->error)
        return;
    VEC_EACH (entry, &answer->found) {
        const struct api_token *earlier = entry->row;
        if (!str_eq(token->offer, earlier->token))
            token->offer = arena_copy(&deployment->arena, earlier->token);
    }
    token->agreed = true;
    deployment->token = token->offer;
    keep_in_file(token->runtime->roots.state, token->offer);
}

static void make_offer(void *context)
{
    struct token *token = context;
    if (token->needed)
        table_put_if(token->runtime->tables, TABLE_API_TOKEN, &(struct api_token){token->offer},
                     NULL, &token->agreement);
}

static bool supply_alone(struct str path, struct deployment *deployment, struct error *error)
{
    if (!load(path, &deployment->arena, &deployment->token, error))
        return false;
    if (deployment->token.len)
        return true;
    deployment->token = random_hex(&deployment->arena, TOKEN_BYTES);
    if (!save(path, deployment->token, error))
        return false;
    log_info("generated the API token", LOG_STR("file", path));
    return true;
}

static bool supply_in_cluster(struct token *token, struct str path, struct deployment *deployment,
                              struct error *error)
{
    struct arena *arena = &deployment->arena;
    struct str offer = token->needed ? arena_copy(arena, token->offer) : STR("");
    if (!offer.len && !load(path, arena, &offer, error))
        return false;
    token->offer = offer.len ? offer : random_hex(arena, TOKEN_BYTES);
    token->needed = true;
    if (token->agreed)
        deployment->token = token->offer;
    make_offer(token);
    return true;
}

bool token_supply(struct token *token, struct deployment *deployment, struct error *error)
{
    if (deployment->token.len) {
        token->needed = token->agreed = false;
        table_cancel(&token->agreement);
        return true;
    }
    struct str path = path_in(token->runtime->roots.state, &deployment->arena);
    return token->runtime->cluster ? supply_in_cluster(token, path, deployment, error)
                                   : supply_alone(path, deployment, error);
}

bool token_is_generated(const struct token *token)
{
    return token->needed;
}

struct token *token_new(struct runtime *runtime)
{
    struct token *token = NEW(struct token);
    token->runtime = runtime;
    token->agreement = (struct table_handle){on_agreed, .context = token};
    token->watcher = (struct cluster_watcher){.on[CLUSTER_JOINED] = make_offer, .context = token};
    if (runtime->cluster)
        cluster_watch(runtime->cluster, &token->watcher);
    return token;
}

void token_free(struct token *token)
{
    if (token)
        table_cancel(&token->agreement);
    free(token);
}

bool token_read(struct str folder, struct arena *arena, struct str *value, struct error *error)
{
    return load(path_in(folder, arena), arena, value, error);
}
