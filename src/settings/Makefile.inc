core_sources += \
    src/settings/contradictions.c \
    src/settings/contradictions.h \
    src/settings/control.h \
    src/settings/control_help.c \
    src/settings/control_read.c \
    src/settings/control_text.c \
    src/settings/control_text.h \
    src/settings/control_write.c \
    src/settings/json_text.c \
    src/settings/key_json.c \
    src/settings/key_json.h \
    src/settings/key_table.c \
    src/settings/keys.c \
    src/settings/keys.h \
    src/settings/load_cases.c \
    src/settings/matrix_json.c \
    src/settings/reach.c \
    src/settings/reach.h \
    src/settings/settings.c \
    src/settings/settings.h \
    src/settings/unknown_key.c \
    src/settings/unknown_key.h \
    src/settings/unused_keys.c \
    src/settings/unused_keys.h
