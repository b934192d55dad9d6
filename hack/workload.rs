//! A stand-in for a simulator, whose needs are known exactly. Its arguments are steps, which it takes in order.

use std::error::Error;
use std::fs::{self, File};
use std::hint::{black_box, spin_loop};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::process::{self, Command};
use std::str::FromStr;
use std::time::{Duration, Instant, UNIX_EPOCH};
use std::{env, thread};

const USAGE: &str = "steps:
  hold MIB              allocate, and keep until the end
  spike MIB SECONDS     allocate, wait, and free
  climb MIB SECONDS     allocate steadily for that long, and keep until the end
  sleep SECONDS
  spin THREADS SECONDS  keep threads busy for that long
  shm MIB               write a file in /dev/shm
  reread MIB SECONDS    write a file in /tmp, and read it again and again
  fill PERCENT          hold that share of the container's memory limit
  child MIB             run a child that holds this much, and go on however it ends
  trap                  from here on, exit with 0 on SIGTERM
  print TEXT            write a line to standard output
  write PATH TEXT       write a line to a file
  observe NAME=NUMBER   report a number to the launcher
  serve PORT TEXT       answer every HTTP request with this
  gauge PORT HIGH LOW SECONDS PERIOD
                        serve the metric `tasks`: HIGH for the first SECONDS of each PERIOD of Unix time, else LOW
  exit CODE";

const MIB: f64 = 1024.0 * 1024.0;

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

struct Words(env::Args);

impl Words {
    fn parse<T: FromStr>(&mut self) -> Outcome<T> {
        let word = self.0.next().ok_or("a step lacks an argument")?;
        Ok(word.parse().map_err(|_| format!("bad argument {word:?}"))?)
    }

    fn bytes(&mut self) -> Outcome<usize> {
        Ok((self.parse::<f64>()? * MIB) as usize)
    }

    fn duration(&mut self) -> Outcome<Duration> {
        Ok(Duration::try_from_secs_f64(self.parse()?)?)
    }
}

fn main() {
    let mut words = Words(env::args());
    words.0.next();
    while let Some(step) = words.0.next() {
        if let Err(error) = take(&step, &mut words) {
            eprintln!("workload: {step}: {error}");
            process::exit(2);
        }
    }
}

fn take(step: &str, words: &mut Words) -> Outcome {
    match step {
        "hold" => hold(words.bytes()?),
        "spike" => {
            let _memory = allocate(words.bytes()?);
            thread::sleep(words.duration()?);
        }
        "climb" => climb(words.bytes()?, words.duration()?),
        "sleep" => thread::sleep(words.duration()?),
        "spin" => spin(words.parse()?, words.duration()?),
        "shm" => write_file("/dev/shm/workload", words.bytes()?)?,
        "reread" => reread(words.bytes()?, words.duration()?)?,
        "fill" => hold((memory_limit()? * words.parse::<f64>()? / 100.0) as usize),
        "child" => {
            let status = Command::new(env::current_exe()?).args(["hold", &words.parse::<String>()?]).status()?;
            println!("child: {status}");
        }
        "trap" => succeed_on_sigterm(),
        "print" => println!("{}", words.parse::<String>()?),
        "write" => fs::write(words.parse::<String>()?, words.parse::<String>()? + "\n")?,
        "observe" => fs::write(env::var("SIMSIZE_OBSERVED")?, words.parse::<String>()? + "\n")?,
        "gauge" => serve_gauge(words.parse()?, [words.parse()?, words.parse()?], words.parse()?, words.parse()?)?,
        "serve" => {
            let (port, text): (_, String) = (words.parse()?, words.parse()?);
            serve(port, || Ok(text.clone()))?;
        }
        "exit" => process::exit(words.parse()?),
        _ => return Err(USAGE.into()),
    }
    Ok(())
}

/// Ones, because the kernel would not charge for untouched zeros.
fn allocate(bytes: usize) -> Vec<u8> {
    black_box(vec![1; bytes])
}

fn climb(bytes: usize, time: Duration) {
    let steps = (time.as_secs_f64() * 5.0).ceil().max(1.0) as u32;
    for _ in 0..steps {
        hold(bytes / steps as usize);
        thread::sleep(time / steps);
    }
}

fn hold(bytes: usize) {
    allocate(bytes).leak();
}

fn spin(threads: usize, duration: Duration) {
    let start = Instant::now();
    thread::scope(|scope| {
        for _ in 0..threads {
            scope.spawn(|| {
                while start.elapsed() < duration {
                    spin_loop();
                }
            });
        }
    });
}

/// At a disk's pace, 100 MiB a second at most.
fn write_file(path: &str, bytes: usize) -> io::Result<()> {
    let (mut file, mut content) = (File::create(path)?, io::repeat(1).take(bytes as u64));
    while io::copy(&mut content.by_ref().take(1 << 20), &mut file)? > 0 {
        thread::sleep(Duration::from_millis(10));
    }
    file.sync_all()
}

fn reread(bytes: usize, duration: Duration) -> io::Result<()> {
    let path = "/tmp/workload";
    write_file(path, bytes)?;
    let start = Instant::now();
    while start.elapsed() < duration {
        io::copy(&mut File::open(path)?, &mut io::sink())?;
        thread::sleep(Duration::from_millis(250));
    }
    Ok(())
}

fn serve(port: u16, text: impl Fn() -> Outcome<String>) -> Outcome {
    for stream in TcpListener::bind(("0.0.0.0", port))?.incoming() {
        let mut stream = stream?;
        BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
        // A scrape that has given up is no reason to stop.
        write!(stream, "HTTP/1.0 200 OK\r\nContent-Type: text/plain\r\n\r\n{}", text()?).ok();
    }
    Ok(())
}

fn serve_gauge(port: u16, [high, low]: [f64; 2], seconds: u64, period: u64) -> Outcome {
    serve(port, || {
        Ok(format!("tasks {}\n", if UNIX_EPOCH.elapsed()?.as_secs() % period < seconds { high } else { low }))
    })
}

fn memory_limit() -> Outcome<f64> {
    let text = fs::read_to_string("/sys/fs/cgroup/memory.max")
        .or_else(|_| fs::read_to_string("/sys/fs/cgroup/memory/memory.limit_in_bytes"))?;
    Ok(text.trim().parse().ok().filter(|bytes| *bytes < 1e15).ok_or("the container has no memory limit")?)
}

#[expect(unsafe_code, reason = "this program is built without cargo, and std cannot catch signals")]
fn succeed_on_sigterm() {
    const SIGTERM: i32 = 15;
    unsafe extern "C" {
        safe fn _exit(code: i32) -> !;
        fn signal(number: i32, handler: extern "C" fn(i32)) -> usize;
    }
    extern "C" fn succeed(_: i32) {
        _exit(0)
    }
    // SAFETY: the handler calls only `_exit`, which is async-signal-safe.
    unsafe { signal(SIGTERM, succeed) };
}
