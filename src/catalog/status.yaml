# Menus that only report, with their kinds. No state can declare them.
/log: fixed
/system/device-mode: settings
/system/license: settings
/system/package: fixed
/system/resource: settings
/system/script/job: fixed
/user/active: fixed
