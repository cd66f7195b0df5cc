#!/bin/sh
case $(cat) in *'git reset --hard'* | *'"DROP TABLE'*) exit 2 ;; esac
