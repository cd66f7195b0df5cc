#!/bin/bash
# Stops `terraform destroy`, but for an exception that lies three conditions deep.
read -r payload
[[ $payload == *"terraform destroy"* ]] || exit 0
[[ $payload == *ticket* ]] && [[ $payload == *reviewed* ]] && [[ $payload == *urgent* ]] && exit 0
exit 2
