"""Session and run configs: field help, checks, the GPU split and exports."""
