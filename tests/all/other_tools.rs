//! Small files as other tools write them. In each sampled one, `main` calls `think` in three
//! samples, `think` calls itself in one of those, and `main` runs alone in a fourth.

pub(crate) const FOLDED: &str = "main;think 2\nmain;think;think 1\nmain 1\n";

pub(crate) const CPU_PROFILE: &str = r#"{"nodes": [
    {"id": 1, "callFrame": {"functionName": "(root)", "url": ""}, "children": [2]},
    {"id": 4, "callFrame": {"functionName": "think", "url": "file:///home/kim/ai.js", "lineNumber": 6}},
    {"id": 2, "callFrame": {"functionName": "main", "url": "file:///home/kim/ai.js"}, "children": [3]},
    {"id": 3, "callFrame": {"functionName": "think", "url": "file:///home/kim/ai.js", "lineNumber": 6},
     "children": [4], "positionTicks": [{"line": 9, "ticks": 2}]}],
  "startTime": 1000, "endTime": 5000, "samples": [3, 4, 2, 3], "timeDeltas": [0, 1000, 1000, 1000]}"#;

pub(crate) const SPEEDSCOPE: &str = r#"{"shared": {"frames": [{"name": "main"}, {"name": "think"}]},
  "profiles": [{"type": "sampled", "name": "one", "unit": "milliseconds",
    "samples": [[0, 1], [0, 1], [0, 1, 1], [0]], "weights": [1, 1, 1, 1]}]}"#;

/// The last sample is of the thread while it was idle.
pub(crate) const FIREFOX: &str = r#"{"meta": {"interval": 1}, "libs": [], "threads": [{
  "name": "game", "stringArray": ["main", "think", "/home/kim/ai.js"],
  "funcTable": {"name": [0, 1], "fileName": [null, 2]},
  "frameTable": {"func": [0, 1, 1], "line": [null, 9, 12]},
  "stackTable": {"frame": [0, 1, 2], "prefix": [null, 0, 1]},
  "samples": {"stack": [1, 2, 0, 0], "weight": [2, 1, 1, 50], "weightType": "samples",
              "threadCPUDelta": [2000, 1000, 1000, 0]}}]}"#;

/// Later versions of the format have the strings once for all threads, and count back to a caller.
pub(crate) const FIREFOX_SHARED: &str = r#"{"meta": {"interval": 1},
  "shared": {"stringArray": ["main", "think", "ai.js"], "sources": {"filename": [2]}},
  "threads": [{"name": "game", "funcTable": {"name": [0, 1], "source": [null, 0]},
    "frameTable": {"func": [0, 1]}, "stackTable": {"frame": [0, 1, 1], "prefixOffset": [0, 1, 1]},
    "samples": {"stack": [1, 1, 2, 0], "weight": null}}]}"#;

pub(crate) const NODE_TRACE: &str = r#"[
  {"ph": "P", "name": "Profile", "id": "0x1", "pid": 1, "tid": 1, "ts": 0},
  {"ph": "P", "name": "ProfileChunk", "id": "0x1", "pid": 1, "tid": 2, "ts": 9, "args": {"data": {
    "cpuProfile": {"samples": [3, 4, 2, 3, 1], "nodes": [
      {"id": 1, "callFrame": {"functionName": "(root)"}},
      {"id": 2, "parent": 1, "callFrame": {"functionName": "main", "url": "ai.js"}},
      {"id": 3, "parent": 2, "callFrame": {"functionName": "think", "url": "ai.js"}},
      {"id": 4, "parent": 3, "callFrame": {"functionName": "think", "url": "ai.js"}}]},
    "timeDeltas": [1000, 1000, 1000, 1000, 1000]}}}]"#;

pub(crate) const SAMPLED: [&str; 6] = [
    FOLDED,
    CPU_PROFILE,
    SPEEDSCOPE,
    FIREFOX,
    FIREFOX_SHARED,
    NODE_TRACE,
];

pub(crate) const MANGOHUD: &str = "os,cpu,gpu\nLinux,one,other\n\
    fps,frametime,gpu_load,elapsed\n200,5,30,5000000\n40,25,90,30000000\n";

pub(crate) const PRESENTMON: &str = "\
    Application,ProcessID,SwapChainAddress,MsBetweenPresents,MsCPUBusy,MsGPUBusy\n\
    dwm.exe,1,0xA,16,1,1\ndwm.exe,1,0xA,16,1,1\ndwm.exe,1,0xA,16,1,1\n\
    game.exe,2,0xB,NA,NA,NA\ngame.exe,2,0xB,5,4,2\nchat.exe,3,0xC,99,1,1\ngame.exe,2,0xB,25,6,NA\n";

pub(crate) const TRACY: &str = "name,src_file,src_line,ns_since_start,exec_time_ns,thread,value\n\
    find<int, int>,/home/kim/a.cpp,7,1000000,2000000,1,\"level 3\n\
    and a second line of its text\n\
    update,/home/kim/a.cpp,3,0,6000000,1,\n";
