/* The screen's settings file, $XDG_CONFIG_HOME/gctop/config. Scripts are not affected by it. */
#ifndef UI_SCREEN_CORE_SETTINGS_H
#define UI_SCREEN_CORE_SETTINGS_H

#include "ui/options/options.h"
#include "ui/screen/widgets/draw.h"

enum { SETTING_BYTES = 512 };

struct settings {
    enum theme theme;
    bool no_mouse;
    char columns[MAX_TABLES][SETTING_BYTES]; /* by family, as layout.chosen; or "" */
};

/* Fills both, where the command line has not spoken. Having no file is fine. */
bool settings_load(struct settings *settings, struct options *options, struct problem *problem);

#endif
