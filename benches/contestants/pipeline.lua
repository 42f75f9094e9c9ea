-- Makes wrk post the file that is named after `--`, as many times in each write as the next argument says.
local requests

function init(arguments)
  local body = assert(io.open(arguments[1], "rb")):read("*a")
  requests = wrk.format("POST", nil, { ["Content-Type"] = "application/json" }, body):rep(arguments[2])
end

function request()
  return requests
end
