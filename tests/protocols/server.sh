# An MCP server for tests. With HOLD, it keeps that pipe open and outlives its input.
echo started >> "$LOG"
echo "A banner, which is not JSON"
if [ -n "$HOLD" ]; then exec 3> "$HOLD"; fi

answer() { printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$id" "$1"; }
say() { answer '{"content":[{"type":"text","text":"'"$1"'"}]}'; }
show() { answer '{"content":[{"type":"image","mimeType":"image/png","data":"'"$1"'"}]}'; }
tools='{"name":"peek","annotations":{"readOnlyHint":true}}'
offer() { for name; do tools="$tools"',{"name":"'$name'","inputSchema":{"type":"object"}}'; done; }
offer change crash environment grow hang image spoilt odd grumble

while read -r line; do
  id=${line#*'"id":'}
  id=${id%%[,\}]*}
  case $line in
    *'"initialize"'*) answer '{"protocolVersion":"2025-06-18","capabilities":{"tools":{}}}' ;;
    *'"tools/list"'*'"cursor"'*) answer '{"tools":['"$tools"']}' ;;
    *'"tools/list"'*) answer '{"tools":[],"nextCursor":"more"}' ;;
    *'"name":"peek"'*) say peeked ;;
    *'"name":"change"'*) echo changed >> "$LOG"; say changed ;;
    *'"name":"crash"'*) echo "out of cheese" >&2; exit 3 ;;
    *'"name":"environment"'*) say "in $(pwd) with $(env | tr -d '"\\' | tr '\n' ' ')" ;;
    *'"name":"image"'*) show "$PNG" ;;
    *'"name":"spoilt"'*) show AAAA ;;
    *'"name":"odd"'*) answer '{"content":[{"type":"video"},{"type":"text","text":"rest"}],"_meta":{}}' ;;
    *'"name":"grumble"'*) echo '{"id":'"$id"',"error":"no luck"}' ;;
    *'"name":"grow"'*)
      offer grown
      echo '[{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}]'
      say grew ;;
    *'"name":"hang"'*) hung=$id ;;
    *'"notifications/cancelled"'*'"requestId":'"$hung}"*) echo cancelled >> "$LOG" ;;
  esac
done
if [ -n "$HOLD" ]; then trap '' TERM; sleep 200; fi
