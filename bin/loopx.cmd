@echo off
setlocal
set ELECTRON_RUN_AS_NODE=1
"%LOOPX_RUNTIME%" "%~dp0..\cli.js" %*
