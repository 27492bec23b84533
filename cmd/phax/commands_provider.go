package main

type providerCommands struct{}
