include stdlib/prelude/schema/local.mk
