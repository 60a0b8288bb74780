CLUSTER_LUA += engine/gateway/pairings.lua

libengine_a_SOURCES += \
	engine/gateway/backlog.c \
	engine/gateway/backlog.h \
	engine/gateway/claim.c \
	engine/gateway/claim.h \
	engine/gateway/deployment.c \
	engine/gateway/deployment.h \
	engine/gateway/dispatcher.c \
	engine/gateway/dispatcher.h \
	engine/gateway/gateway.c \
	engine/gateway/gateway.h \
	engine/gateway/inbox.h \
	engine/gateway/inbox_entry.c \
	engine/gateway/inbox_entry.h \
	engine/gateway/intake.c \
	engine/gateway/intake.h \
	engine/gateway/job.c \
	engine/gateway/job.h \
	engine/gateway/key_service.c \
	engine/gateway/key_service.h \
	engine/gateway/ledger.c \
	engine/gateway/ledger.h \
	engine/gateway/notice.c \
	engine/gateway/notice.h \
	engine/gateway/pairing.c \
	engine/gateway/pairing.h \
	engine/gateway/pairing_backend.h \
	engine/gateway/pairing_redis.c \
	engine/gateway/pairing_sqlite.c \
	engine/gateway/rate_limit.c \
	engine/gateway/rate_limit.h \
	engine/gateway/reloader.c \
	engine/gateway/reloader.h \
	engine/gateway/renewal.c \
	engine/gateway/renewal.h \
	engine/gateway/retention.c \
	engine/gateway/retention.h \
	engine/gateway/runner.c \
	engine/gateway/runner.h \
	engine/gateway/schema.h \
	engine/gateway/secret_program.c \
	engine/gateway/secret_program.h \
	engine/gateway/service.c \
	engine/gateway/service.h \
	engine/gateway/services.def \
	engine/gateway/shortfall.c \
	engine/gateway/shortfall.h \
	engine/gateway/sqlite_inbox.c \
	engine/gateway/state_dir.c \
	engine/gateway/state_dir.h \
	engine/gateway/token.c \
	engine/gateway/token.h \
	engine/gateway/vault.c \
	engine/gateway/vault.h \
	engine/gateway/worker_plan.c \
	engine/gateway/worker_plan.h \
	engine/gateway/worker_proxy.c \
	engine/gateway/worker_proxy.h

CLUSTER_LUA += engine/gateway/token.lua
CLUSTER_LUA += engine/gateway/ledger.lua
