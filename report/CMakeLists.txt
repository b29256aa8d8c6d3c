noisegate_layer(report WITH html LINKS config)
include(html/assets.cmake)
