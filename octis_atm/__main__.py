from octis_atm.cli import run

if __name__ == "__main__":
    run()
