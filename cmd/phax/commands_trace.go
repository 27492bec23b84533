package main

type traceCommands struct{}
