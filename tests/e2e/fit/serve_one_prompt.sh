#!/bin/bash
# Starts llama-server, has it read and answer one prompt, and stops it.
# usage: serve_one_prompt.sh TOKENS ARGUMENT...
set -eu
tokens=$1
shift

# Prints the status line of the reply. A second argument is posted.
request() {
  local method=GET body=${2-}
  [[ -z $body ]] || method=POST
  exec 3<>/dev/tcp/127.0.0.1/8080 || return
  printf '%s %s HTTP/1.0\r\nContent-Length: %s\r\n\r\n%s' "$method" "$1" "${#body}" "$body" >&3
  head -n 1 <&3
}

llama-server --host 127.0.0.1 --port 8080 "$@" &
server=$!
until [[ $(request /health 2>/dev/null) == *200* ]]; do
  kill -0 "$server"
  sleep 0.2
done
reply=$(request /completion "{\"prompt\": [$(seq -s , 301 $((300 + tokens)))], \"n_predict\": 2, \"temperature\": 0}")
kill "$server"
wait "$server"
[[ $reply == *200* ]]
