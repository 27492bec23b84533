package main

type viewCommands struct{}
