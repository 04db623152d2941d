"""Where jobs run. Importing this package is quick, so that workers can start warming up early."""
