noisegate_layer(engine LINKS runner report store github)
