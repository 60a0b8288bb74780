/* The changes that migrations are made of. All keep the tree's link to the text, so that
 * diagnostics point at what was written and the changes can be played back on the file. */
#ifndef OCL_MIGRATE_MIGRATION_H
#define OCL_MIGRATE_MIGRATION_H

#include "compiler/config/config.h"

/* One retired value, about to be dealt with. */
struct migration {
    struct config *config;
    struct ast *root;
    struct ast *base; /* where its path starts; emptied objects below this are removed */
    struct ast *node;
};

/* Reports something that occ fix mends: an error for OpenClaw, and a warning for the engine. */
struct diag *migration_report(struct config *config, const char *rule, const struct ast *node,
                              struct span span, const char *format, ...) PRINTF_LIKE(5);

/* These report the key as retired too. The advice may be NULL; "to" is as in retired.def. */
void migration_drop(const struct migration *migration, const char *advice);
void migration_move(const struct migration *migration, const char *to);
void migration_append(const struct migration *migration, const char *to);

/* These say "it is now <now>". The first moves a node that lies outside the base; the second takes
 * out one whose value has been put in its new place. */
void migration_move_as(const struct migration *migration, const char *to, const char *now);
void migration_supersede(const struct migration *migration, const char *now);

/* Drops a key that is no error for either target. The fate completes a sentence about the key. */
void migration_ignore(const struct migration *migration, const char *fate);
#define IGNORED_FATE "is retired and has no effect, so its value is dropped"

/* Takes the node out, without a word. */
void migration_remove(const struct migration *migration);

/* Gives a node another scalar. The text of a boolean is "true" or "false". */
void migration_rewrite(struct config *config, struct ast *node, enum ast_kind kind,
                       struct str text);

/* New nodes, whose place in the file is that of the migration's node. */
struct ast *migration_make(const struct migration *migration, enum ast_kind kind, struct str text);
struct ast *migration_copy(const struct migration *migration, const struct ast *value);

/* Puts a new node at "to" unless something is there. Returns what is there then, or NULL if the way
 * is blocked by a value that is no object. */
struct ast *migration_put(const struct migration *migration, const char *to, struct ast *value);

/* The steps that retired.def names, and the one for the roster. */
void migrate_account_streaming(const struct migration *migration);
void migrate_agent_id(const struct migration *migration);
void migrate_capture_content(const struct migration *migration);
void migrate_default_agent(const struct migration *migration);
void migrate_guild_room_binding(const struct migration *migration);
void migrate_group_mention(const struct migration *migration);
void migrate_identity(const struct migration *migration);
void migrate_idle_reset(const struct migration *migration);
void migrate_provider_context(const struct migration *migration);
void migrate_routing_agents(const struct migration *migration);
void migrate_signal_daemon(const struct migration *migration);
void migrate_tailscale_service(const struct migration *migration);
void migrate_transcription(const struct migration *migration);
void migrate_ownership(struct config *config, struct ast *root);

#endif
